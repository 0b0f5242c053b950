package risk

import (
	"net/http"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
)

// OnlyQueries reports whether the body is GraphQL and every operation that could run is a query. In doubt it is false.
func OnlyQueries(r Request) bool {
	if r.Method != http.MethodPost || len(r.GraphQL) == 0 {
		return false
	}
	// A server may prefer the address to the body, or may not speak GraphQL at all.
	a := parseAddress(r.URL)
	if judgeRequest(Request{URL: r.URL}, Rules{}).Kind != "" || a.order().Kind != "" || slices.ContainsFunc(a.query, func(field Field) bool {
		return keyOf(field).isAny(terms().Documents) || field.Name == "operationName" && field.Value != r.Operation
	}) {
		return false
	}
	for _, text := range r.GraphQL {
		operations := r.runnable(parseGraphQL(text))
		if len(operations) == 0 || slices.ContainsFunc(operations, func(o *ast.OperationDefinition) bool { return o.Operation != ast.Query }) {
			return false
		}
	}
	return true
}

// parseGraphQL returns an empty document for text that is not valid.
func parseGraphQL(text string) *ast.QueryDocument {
	const maxTokens = 50000 // bounds the parser's recursion
	document, err := parser.ParseQueryWithTokenLimit(&ast.Source{Input: text}, maxTokens)
	if err != nil {
		return &ast.QueryDocument{}
	}
	return document
}

// runnable returns the operations of a document that the server might run. In a batch, one name cannot speak for all.
func (r Request) runnable(document *ast.QueryDocument) ast.OperationList {
	if r.Operation == "" || len(r.GraphQL) > 1 {
		return document.Operations
	}
	return slices.DeleteFunc(slices.Clone(document.Operations), func(o *ast.OperationDefinition) bool { return o.Name != r.Operation })
}

func holdsMutation(text string) bool {
	return slices.ContainsFunc(parseGraphQL(text).Operations, func(o *ast.OperationDefinition) bool { return o.Operation == ast.Mutation })
}

// mutations returns the names of a request's mutations and of their fields. Of a persisted one, only its name is known.
func mutations(r Request) []string {
	names := []string{r.Operation}
	for _, text := range r.GraphQL {
		document := parseGraphQL(text)
		for _, operation := range r.runnable(document) {
			if operation.Operation == ast.Mutation {
				names = append(append(names, operation.Name), fieldNames(document, operation.SelectionSet, map[string]bool{})...)
			}
		}
	}
	return names
}

func fieldNames(document *ast.QueryDocument, selections ast.SelectionSet, seen map[string]bool) (names []string) {
	for _, selection := range selections {
		switch s := selection.(type) {
		case *ast.Field:
			names = append(names, s.Name)
		case *ast.InlineFragment:
			names = append(names, fieldNames(document, s.SelectionSet, seen)...)
		case *ast.FragmentSpread:
			if fragment := document.Fragments.ForName(s.Name); fragment != nil && !seen[s.Name] {
				seen[s.Name] = true
				names = append(names, fieldNames(document, fragment.SelectionSet, seen)...)
			}
		}
	}
	return names
}
