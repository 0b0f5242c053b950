package cli

//go:generate go run genreference/main.go ../../..

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/pflag"

	"bsk/internal/command"
)

const referenceHead = `<!-- Generated from the source by go generate. Do not edit. -->

# Reference

Every command is here. After them come [results in JSON](#results-in-json), [error codes](#error-codes) and
[reasons](#error-reasons), the formats of [traces](#trace-format) and of [the audit trail](#audit-format),
[MCP's tools](#mcp-tools), [harnesses](#harnesses) and [limits](#limits).

[Using bsk](usage.md) explains targets, sessions, receipts, errors and variables. Every command
takes ` + "`--json`, `--quiet`, `-v` and `--scope`" + `. These flags are listed by name alone where they apply:

| Flag | Meaning |
|---|---|
`

// Reference writes the command table as Markdown.
func Reference(w io.Writer) error {
	out := bufio.NewWriter(w)
	a := &app{out: new(command.Printer), stdout: &output{Writer: out}}
	t := a.newTree(command.All())

	_, _ = out.WriteString(referenceHead)
	shared := map[string]string{}
	for _, p := range command.Params(new(common)) {
		shared[p.Flag()] = p.Tag.Get("help")
		_, _ = fmt.Fprintf(out, "| `--%s` | %s |\n", p.Flag(), p.Tag.Get("help"))
	}
	for _, group := range command.Groups {
		_, _ = fmt.Fprintf(out, "\n## %s\n", group)
		for _, spec := range inGroup(command.All(), group) {
			cmd, _, err := t.root.Find(strings.Fields(spec.Name))
			if err != nil {
				return err
			}
			a.bind(cmd, spec)
			usage := cmd.Parent().CommandPath() + " " + cmd.Use
			_, _ = fmt.Fprintf(out, "\n### `%s`\n\n%s\n\n```sh\nbsk %s\n```\n", usage, describe(spec), spec.Example)
			_, _ = out.WriteString(flagTable(cmd.Flags(), shared))
		}
	}
	return out.Flush()
}

func describe(spec *command.Spec) string {
	text := strings.TrimSpace(spec.Summary + ". " + spec.Detail)
	for _, alias := range spec.Aliases {
		text += " Also `bsk " + alias + "`."
	}
	if spec.Access == command.OnHost || spec.Access == command.Admin {
		text += " Host only."
	}
	return text
}

func flagTable(flags *pflag.FlagSet, shared map[string]string) string {
	var rows, others []string
	cell := strings.NewReplacer("|", `\|`).Replace
	flags.VisitAll(func(flag *pflag.Flag) {
		value, help := pflag.UnquoteUsage(flag)
		switch {
		case flag.Hidden:
		case shared[flag.Name] == flag.Usage && flag.DefValue != "":
			others = append(others, fmt.Sprintf("`--%s` (%s)", flag.Name, flag.DefValue))
		case shared[flag.Name] == flag.Usage:
			others = append(others, "`--"+flag.Name+"`")
		default:
			name := strings.TrimSpace("--" + flag.Name + " " + value)
			if flag.Shorthand != "" {
				name = "-" + flag.Shorthand + ", " + name
			}
			rows = append(rows, fmt.Sprintf("| `%s` | %s | %s |\n", cell(name), cell(help), flag.DefValue))
		}
	})
	text := ""
	if len(rows) > 0 {
		text = "\n| Flag | Meaning | Default |\n|---|---|---|\n" + strings.Join(rows, "")
	}
	if len(others) > 0 {
		text += "\nTakes " + strings.Join(others, ", ") + ".\n"
	}
	return text
}
