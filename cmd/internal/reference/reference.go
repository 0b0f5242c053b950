// Package reference writes the tables of docs/commands.md that come from the source: error reasons,
// formats and limits. No binary links it.
package reference

import (
	"fmt"
	"go/ast"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"

	"bsk/client"
	"bsk/cmd/internal/mcpserver"
	"bsk/internal/command"
	"bsk/internal/skill"
)

// formats are the types that programs read or write, each with the section that shows it.
var formats = []struct {
	heading, dir string
	types        []string
}{
	{"Receipts in JSON", "client", []string{"Report", "Effect", "EffectKind"}},
	{"The ledger", "client", []string{"Operation", "OperationState"}},
	{"Captured bodies", "client", []string{"DebugBody"}},
	{"Trace format", "client", []string{"Trace", "TraceEntry", "TraceState", "TraceStep", "TraceTarget"}},
	{"Audit format", "daemon/internal/audit", []string{"Record", "Kind"}},
}

// Tables returns the Markdown for the repository at root.
func Tables(root fs.FS) (string, error) {
	src, err := load(root)
	if err != nil {
		return "", err
	}
	p := new(page)
	p.resultFields()
	p.errorCodes(src)
	p.errorReasons(src)
	for _, format := range formats {
		p.section(format.heading, "")
		for _, name := range format.types {
			if err := p.describeType(src, format.dir, name); err != nil {
				return "", err
			}
		}
	}
	p.mcpTools()
	p.harnesses(src)
	if err := p.limits(src); err != nil {
		return "", err
	}
	p.lacking()
	return p.String(), nil
}

type page struct{ strings.Builder }

func (p *page) section(heading, lead string) {
	fmt.Fprintf(p, "\n## %s\n", heading)
	p.paragraph(lead)
}

func (p *page) paragraph(text string) {
	if text != "" {
		fmt.Fprintf(p, "\n%s\n", text)
	}
}

func (p *page) table(columns ...string) {
	p.WriteString("\n")
	p.row(columns...)
	p.WriteString(strings.Repeat("|---", len(columns)) + "|\n")
}

var escapeCell = strings.NewReplacer("|", `\|`, "<", "&lt;", "\n", " ").Replace

func (p *page) row(cells ...string) {
	for _, cell := range cells {
		fmt.Fprintf(p, "| %s ", escapeCell(cell))
	}
	p.WriteString("|\n")
}

func code(names ...string) string { return "`" + strings.Join(names, "`, `") + "`" }

func (p *page) errorCodes(src *source) {
	byExit := map[int][]string{}
	for _, c := range src.constantsOf("client", "Code") {
		exit := client.Code(c.value).ExitCode()
		if c.value == string(client.Local) {
			c.value = "null"
		}
		byExit[exit] = append(byExit[exit], c.value)
	}
	p.section("Error codes", "The `code` of an [error](usage.md#errors) decides the exit status. It is `null` for a local failure.")
	p.table("Exit", "Codes")
	for _, exit := range slices.Sorted(maps.Keys(byExit)) {
		p.row(strconv.Itoa(exit), code(byExit[exit]...))
	}
}

func (p *page) mcpTools() {
	p.section("MCP tools", "")
	p.table("Tool", "Actions")
	for name, actions := range mcpserver.Actions() {
		p.row(code(name), code(actions...))
	}
}

func (p *page) harnesses(src *source) {
	p.section("Harnesses", "`bsk install-skill` writes `browser-skill/` in these directories.")
	p.table("Harness", "Skills", "Variable for the harness's own directory")
	for _, h := range skill.Harnesses {
		dir, variable := h.Place()
		if variable != "" {
			variable = code(variable)
		}
		p.row(code(h.ID), code(dir), variable)
	}
	var variables []string
	each(src, func(_ string, spec *ast.ValueSpec) {
		if spec.Names[0].Name == "scopeVariables" {
			for _, name := range spec.Values[0].(*ast.CompositeLit).Elts {
				variables = append(variables, literal(name))
			}
		}
	})
	p.paragraph("Without `--scope`, the first of these variables that is set gives the scope: " + code(variables...) + ".")
}

func (p *page) lacking() {
	p.section("Commands of BrowserSkill that bsk lacks", "Each fails as `unsupported`, with this hint.")
	p.table("Commands", "Hint")
	hints := command.LackingHints()
	for _, names := range slices.Sorted(maps.Keys(hints)) {
		p.row(code(strings.Split(names, ", ")...), hints[names])
	}
}
