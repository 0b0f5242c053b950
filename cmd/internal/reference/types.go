package reference

import (
	"fmt"
	"go/ast"
	"reflect"
	"slices"
	"strings"

	"bsk/client"
	"bsk/internal/command"
)

// describeType writes the JSON fields of a struct, or the values of a string type, with their comments.
func (p *page) describeType(src *source, dir, name string) error {
	var spec *ast.TypeSpec
	each(src, func(in string, s *ast.TypeSpec) {
		if in == dir && s.Name.Name == name {
			spec = s
		}
	})
	if spec == nil {
		return fmt.Errorf("%s has no type %s", dir, name)
	}
	object, ok := spec.Type.(*ast.StructType)
	if !ok {
		p.explain(name, src.constantsOf(dir, name))
		return nil
	}
	var fields []enumerated
	for _, field := range object.Fields.List {
		if field.Tag == nil || len(field.Names) == 0 {
			continue
		}
		if key := jsonKey(reflect.StructTag(literal(field.Tag))); key != "" {
			fields = append(fields, enumerated{key, sentence(field.Doc.Text()+field.Comment.Text(), field.Names[0].Name)})
		}
	}
	p.explain("Field of "+name, fields)
	return nil
}

// explain gives each name with a comment a row, and the others one together.
func (p *page) explain(heading string, names []enumerated) {
	p.table(heading, "Meaning")
	var plain []string
	for _, name := range names {
		if name.comment == "" {
			plain = append(plain, name.value)
		}
	}
	if len(plain) > 0 {
		p.row(code(plain...), "")
	}
	for _, name := range names {
		if name.comment != "" {
			p.row(code(name.value), name.comment)
		}
	}
}

func jsonKey(tag reflect.StructTag) string {
	key, _, _ := strings.Cut(tag.Get("json"), ",")
	return strings.TrimPrefix(key, "-")
}

func (p *page) resultFields() {
	p.section("Results in JSON", "These are the fields that `--json` prints. An empty one may be left out. "+
		"A command that uses a tab adds those of a [report](#receipts-in-json).")
	p.table("Command", "Fields")
	specs := slices.SortedFunc(slices.Values(command.All()), func(a, b *command.Spec) int { return strings.Compare(a.Name, b.Name) })
	for _, spec := range specs {
		if fields := shape(reflect.TypeOf(spec.NewResult()), 2); fields != "" && !spec.Hidden {
			p.row(code(spec.Name), code(fields))
		}
	}
}

// shape names the JSON fields of a type, down to a depth, as in {id, tabs: [{url}]}.
func shape(t reflect.Type, depth int) string {
	switch t.Kind() {
	case reflect.Pointer:
		return shape(t.Elem(), depth)
	case reflect.Slice:
		if item := shape(t.Elem(), depth); item != "" {
			return "[" + item + "]"
		}
	case reflect.Struct:
		if fields := fieldsOf(t, depth); len(fields) > 0 {
			return "{" + strings.Join(fields, ", ") + "}"
		}
	}
	return ""
}

func fieldsOf(t reflect.Type, depth int) (fields []string) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if depth == 0 || t.Kind() != reflect.Struct || t == reflect.TypeFor[client.Report]() {
		return nil
	}
	for field := range t.Fields() {
		if key := jsonKey(field.Tag); key != "" {
			fields = append(fields, strings.TrimSuffix(key+": "+shape(field.Type, depth-1), ": "))
		} else if field.Anonymous && field.Tag.Get("json") != "-" {
			fields = append(fields, fieldsOf(field.Type, depth)...)
		}
	}
	return fields
}
