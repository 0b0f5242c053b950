package reference

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// productDirs hold the code of the binaries and the extension.
var productDirs = []string{"client", "cmd", "daemon", "extension/protocol", "extension/src", "internal", "sidecar"}

// source is the product's code for every platform, without its tests, in a fixed order.
type source struct{ files []file }

type file struct {
	path, text string
	syntax     *ast.File // nil for TypeScript
}

func load(root fs.FS) (*source, error) {
	src := new(source)
	for _, dir := range productDirs {
		err := fs.WalkDir(root, dir, func(name string, _ fs.DirEntry, err error) error {
			kind := path.Ext(name)
			if err != nil || kind != ".go" && kind != ".ts" || strings.HasSuffix(name, "_test.go") {
				return err
			}
			text, err := fs.ReadFile(root, name)
			f := file{path: name, text: strings.ReplaceAll(string(text), "\r\n", "\n")}
			if err == nil && kind == ".go" {
				f.syntax, err = parser.ParseFile(token.NewFileSet(), name, f.text, parser.ParseComments|parser.SkipObjectResolution)
			}
			src.files = append(src.files, f)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return src, nil
}

// each visits the Go nodes of one type, with the directory of their package.
func each[N ast.Node](src *source, visit func(dir string, node N)) {
	for _, f := range src.files {
		if f.syntax == nil {
			continue
		}
		for node := range ast.Preorder(f.syntax) {
			if n, ok := node.(N); ok {
				visit(path.Dir(f.path), n)
			}
		}
	}
}

type enumerated struct{ value, comment string }

// constantsOf returns the constants of a string type.
func (src *source) constantsOf(dir, typeName string) (all []enumerated) {
	each(src, func(in string, spec *ast.ValueSpec) {
		if in == dir && nameOf(spec.Type) == typeName && len(spec.Values) == 1 {
			all = append(all, enumerated{literal(spec.Values[0]), sentence(spec.Doc.Text()+spec.Comment.Text(), spec.Names[0].Name)})
		}
	})
	return all
}

// nameOf returns the last word of an identifier such as tab.ReasonClosed.
func nameOf(expr ast.Expr) string {
	switch e := expr.(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		return e.Sel.Name
	default:
		return ""
	}
}

// literal returns the text of a string or of a sum of strings, with "…" for a term that is not constant.
func literal(expr ast.Expr) string {
	switch e := expr.(type) {
	case *ast.BasicLit:
		text, _ := strconv.Unquote(e.Value)
		return text
	case *ast.BinaryExpr:
		return literal(e.X) + literal(e.Y)
	default:
		return "…"
	}
}

var docLink = regexp.MustCompile(`\[([A-Z][\w.]*)\]`)

// sentence turns a comment into a cell: "Name is how many …" becomes "How many …".
func sentence(comment, name string) string {
	words := strings.Fields(docLink.ReplaceAllString(comment, "$1"))
	if len(words) > 2 && words[0] == name {
		if words = words[1:]; slices.Contains([]string{"is", "are"}, words[0]) {
			words = words[1:]
		}
		words[0] = strings.ToUpper(words[0][:1]) + words[0][1:]
	}
	return strings.Join(words, " ")
}
