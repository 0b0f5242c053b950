package reference

import (
	"cmp"
	"go/ast"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// messagesShown is how many of a reason's messages its row has.
const messagesShown = 2

func (p *page) errorReasons(src *source) {
	p.section("Error reasons", "An error's `data.reason` names its cause. The messages and hints are examples, and may change. "+
		"Those that begin with a verb are said of the target.")
	p.table("Reason", "Message")
	found := findReasons(src)
	for _, reason := range slices.Sorted(maps.Keys(found)) {
		p.row(code(reason), strings.Join(found[reason], " / "))
	}
}

// signals are obstacles by which the page script tells the daemon to go another way. No caller sees them.
var signals = []string{"drawn_slider", "leading_mark", "split_date"}

// reasons holds the messages of each reason.
type reasons map[string][]string

var (
	reasonForm  = regexp.MustCompile(`^[a-z]+(_[a-z]+)+$`)
	placeholder = regexp.MustCompile(`%[-+#.\d\[\]]*[a-zA-Z]|\$\{[^}]*\}`)
	twoWords    = regexp.MustCompile(`[a-z]{2}.* [a-z]{2}`)
	// thrown matches an error of the extension's, with its reason and its message, or the declaration of such a message.
	thrown = regexp.MustCompile(`const message =\s*(` + quoted + `)|` +
		`(?:new Stopped\(|new Refused\(\s*"\w+",|obstacle: \{ reason:)\s*"(\w+)",\s*(?:message: )?(` + quoted + `|message)?`)
)

const quoted = "\"[^\"]*\"|`[^`]*`"

func (r reasons) add(reason string, texts ...string) {
	if !reasonForm.MatchString(reason) || slices.Contains(signals, reason) {
		return
	}
	messages := r[reason]
	for _, text := range texts {
		if text = placeholder.ReplaceAllString(text, "…"); twoWords.MatchString(text) {
			if len(messages) < messagesShown && !slices.Contains(messages, text) {
				messages = append(messages, text)
			}
			break
		}
	}
	r[reason] = messages
}

// findReasons collects what is passed for a parameter named "reason", what a constant of that name holds,
// and what the extension throws.
func findReasons(src *source) reasons {
	found, takers := reasons{}, reasonTakers(src)
	constants := map[string]string{}
	each(src, func(dir string, spec *ast.ValueSpec) {
		if name := spec.Names[0].Name; strings.HasPrefix(strings.ToLower(name), "reason") && len(spec.Values) == 1 {
			constants[path.Base(dir)+"."+name] = literal(spec.Values[0])
			found.add(literal(spec.Values[0]), sentence(spec.Doc.Text()+spec.Comment.Text(), name))
		}
	})
	commented := maps.Clone(found)
	chainEnd := map[*ast.CallExpr]*ast.CallExpr{}
	each(src, func(dir string, call *ast.CallExpr) {
		end := cmp.Or(chainEnd[call], call) // a chain's last call is visited first
		chainEnd[receiverOf(call)] = end
		index, takes := takers[nameOf(call.Fun)]
		if !takes || index >= len(call.Args) {
			return
		}
		argument, pkg := call.Args[index], path.Base(dir)
		if qualified, ok := argument.(*ast.SelectorExpr); ok {
			pkg = nameOf(qualified.X)
		}
		reason, named := constants[pkg+"."+nameOf(argument)]
		if !named {
			reason = literal(argument)
		}
		if len(commented[reason]) == 0 {
			found.add(reason, textsOf(end)...)
		}
	})
	for _, f := range src.files {
		if f.syntax == nil {
			found.addThrown(f.text)
		}
	}
	return found
}

func (r reasons) addThrown(typescript string) {
	declared := ""
	for _, match := range thrown.FindAllStringSubmatch(typescript, -1) {
		switch reason, message := match[2], match[3]; {
		case reason == "":
			declared = match[1]
		case message == "message":
			r.add(reason, strings.Trim(declared, "\"`"))
		default:
			r.add(reason, strings.Trim(message, "\"`"))
		}
	}
}

// reasonTakers returns the functions and closures that take a reason, by name, with its place among their parameters.
func reasonTakers(src *source) map[string]int {
	takers := map[string]int{}
	note := func(name string, signature *ast.FuncType) {
		var names []*ast.Ident
		for _, field := range signature.Params.List {
			names = append(names, field.Names...)
		}
		if i := slices.IndexFunc(names, func(id *ast.Ident) bool { return id.Name == "reason" }); i >= 0 {
			takers[name] = i
		}
	}
	each(src, func(_ string, f *ast.FuncDecl) { note(f.Name.Name, f.Type) })
	each(src, func(_ string, assign *ast.AssignStmt) {
		if closure, ok := assign.Rhs[0].(*ast.FuncLit); ok {
			note(nameOf(assign.Lhs[0]), closure.Type)
		}
	})
	return takers
}

// receiverOf returns the call on whose result a method is called, if there is one.
func receiverOf(call *ast.CallExpr) (inner *ast.CallExpr) {
	if method, ok := call.Fun.(*ast.SelectorExpr); ok {
		inner, _ = method.X.(*ast.CallExpr)
	}
	return inner
}

// textsOf returns the strings in a chain of calls such as Errorf(code, text).WithReason(reason), from its start.
func textsOf(call *ast.CallExpr) (texts []string) {
	if inner := receiverOf(call); inner != nil {
		texts = textsOf(inner)
	}
	for _, argument := range call.Args {
		texts = append(texts, literal(argument))
	}
	return texts
}
