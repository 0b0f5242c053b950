package read

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"bsk/client"
	"bsk/daemon/internal/outline"
	"bsk/daemon/internal/tab"
	"bsk/extension/protocol"
	"bsk/internal/printable"
)

const maxCandidates = 5

// NoSingleMatch says that a role and a name mean nothing, or several things.
func (r *Reader) NoSingleMatch(target Target, page outline.Page, found []protocol.Item) error {
	if len(found) > 1 {
		kind := "controls"
		if target.NeedsSources() {
			kind = "elements"
		}
		return r.WithCandidates(client.Errorf(client.InvalidParams, "%s matches %d %s:", target.Text, len(found), kind), found).
			WithReason(ReasonAmbiguous).WithHint("use one of those refs")
	}
	similar, begun := target.similar(page)
	err := client.Errorf(client.NotFound, "no %s is visible", target.Text).
		WithReason(ReasonNoMatch).
		WithHint("look with `bsk find` or `bsk observe`")
	err = withUnsearched(err, page.Unsearched())
	if len(similar) > 0 {
		err.Message += ". Similar:"
		err = r.WithCandidates(err, similar[:min(len(similar), maxCandidates+1)]).WithHint("use one of those refs, or the whole name")
		if begun {
			whole := outline.BriefItem(similar[0])
			return err.With(suggestionKey, whole).WithHint("a name must be whole: did you mean %s?", whole)
		}
		return err
	}
	if page.Modal != nil {
		err.Hint = "a dialog covers the page: see `bsk observe`"
	}
	return err
}

// suggestionKey holds, in the data of an error, what a target is the start of.
const suggestionKey = "suggestion"

// HasSuggestion reports a target that is the start of a name on the page. Waiting would not mend that.
func HasSuggestion(err error) bool {
	failure, ok := errors.AsType[*client.Error](err)
	return ok && failure.Data[suggestionKey] != nil
}

// similar returns the items whose names hold the target's. Those of its role that begin with it come first.
func (t Target) similar(page outline.Page) (items []protocol.Item, begun bool) {
	wanted := strings.ToLower(t.Name)
	var first []protocol.Item
	for _, line := range page.Lines {
		for _, item := range line.Items {
			name := strings.ToLower(cmp.Or(item.Name, item.Placeholder))
			item.Role = cmp.Or(item.Role, textRole)
			switch isOfKind := item.Role == t.Role || t.Role == textRole; {
			case isOfKind && wanted != "" && name != wanted && strings.HasPrefix(name, wanted):
				first = append(first, item)
			case name == wanted && name != "",
				(isOfKind || item.Node != 0) && strings.Contains(name+"\n"+strings.ToLower(item.Placeholder), wanted):
				items = append(items, item)
			}
		}
	}
	seen := map[string]bool{} // a text has no ref, so its second mention would add nothing
	return slices.DeleteFunc(append(first, items...), func(item protocol.Item) bool {
		brief := outline.BriefItem(item)
		repeated := seen[brief]
		seen[brief] = true
		return repeated
	}), len(first) > 0
}

// WithCandidates lists elements at the end of an error's message, and in its data.
func (r *Reader) WithCandidates(err *client.Error, items []protocol.Item) *client.Error {
	limit := maxCandidates
	if items[0].Node == 0 &&
		(items[0].Role == "option" || items[0].Role == "") { // options are short, and the agent has no other way to see them all
		limit = len(items)
	}
	var texts []string
	for _, item := range items[:min(len(items), limit)] {
		item.States, item.Cells, item.Focused = nil, 0, false
		texts = append(texts, outline.BriefItem(item))
	}
	err.Message += " " + strings.Join(texts, ", ")
	if len(items) > limit {
		err.Message += ", …"
	}
	return err.With("candidates", texts)
}

// Explain turns an obstacle into an error that names the target and says what to do next.
func (r *Reader) Explain(ctx context.Context, target Target, err error) error {
	o, ok := errors.AsType[*tab.Obstacle](err)
	if !ok {
		return err
	}
	if target.Ref != 0 && o.Reason == tab.ReasonDocumentGone {
		o.Reason, o.Message = ReasonRefNotFound, "belongs to a page that has gone"
	}
	subject := target.Text
	_, label, _ := r.tab.Refs.Find(target.Ref)
	if label.Role != "" {
		subject += " (" + outline.BriefItem(label) + ")"
	}
	code, hint := classify(o.Reason)
	if (o.Reason == ReasonNoMatch || o.Reason == "invalid_selector") && target.lostItsQuotes() {
		hint = `this was read as a CSS selector; a name needs quotes that the shell leaves in: "button 'Save'"`
	}
	failure := client.Errorf(code, "%s", strings.TrimSpace(subject+" "+o.Message)).WithReason(o.Reason).WithHint("%s", hint)
	if o.Reason == ReasonNoMatch {
		failure = withUnsearched(failure, r.unsearched(ctx, o))
	}
	if len(o.Items) > 0 && o.Doc != nil {
		o.Doc.Publish(o.Items)
		if o.Reason == ReasonAmbiguous || o.Reason == ReasonRefNotFound {
			failure.Message += ":"
		}
		failure = r.WithCandidates(failure, o.Items)
	}
	if o.Reason == ReasonRefNotFound && label.Role != "" {
		r.suggestReplacement(ctx, target.Ref, label, failure)
	}
	return failure
}

func classify(reason string) (client.Code, string) {
	switch reason {
	case ReasonRefNotFound:
		return client.NotFound, "nothing was done; run `bsk observe` and use its refs"
	case ReasonNoMatch:
		return client.NotFound, "selectors search the main document only; `bsk find` and `bsk observe` give refs for all"
	case tab.ReasonDocumentGone:
		return client.NotFound, "nothing was done; run `bsk observe`"
	case ReasonAmbiguous:
		return client.InvalidParams, "use one of those refs"
	case reasonStale:
		return client.InvalidParams, hintStale
	case "element_covered":
		return client.PermissionDenied, "close or use what covers it first"
	case "element_disabled":
		return client.PermissionDenied, "the page may want something else filled in first"
	case "element_not_visible":
		return client.PermissionDenied, "open or scroll to what holds it first"
	case "element_moving":
		return client.PermissionDenied, "try again when it has stopped"
	case "file_not_accepted":
		return client.InvalidParams, "the page was not given the files; choose ones of that kind"
	case "page_unreadable":
		return client.CDPFailed, "read a part of it with --selector, or use `bsk get-html`"
	case "no_caret":
		return client.InvalidParams, "click or focus a field first, or name it; `bsk press` sends a shortcut"
	case "value_masked":
		return client.PermissionDenied, "--replace does not search such a field; fill all of it, or ask the person"
	case "secret_wrong_field":
		return client.PermissionDenied, "the secret was not entered; name the field that is meant for it, and hide a password that the page shows"
	case "secret_wrong_origin", "secret_form_leaves":
		return client.PermissionDenied, "the secret was not entered; tell the person, who can add a site to it if the page is right"
	case "invalid_field", "ambiguous_field":
		return client.InvalidParams, "a field's selector must match one element or none, inside each item"
	case "invalid_selector":
		return client.InvalidParams, `write e3, "button 'Save'", "text 'Total'" or a selector such as "#save"`
	default:
		return client.InvalidParams, "check the target with `bsk observe`"
	}
}

// suggestReplacement names the control that is now called what a stale ref was. It never uses it.
func (r *Reader) suggestReplacement(ctx context.Context, ref int, was protocol.Item, failure *client.Error) {
	page, err := r.peek(ctx, Options{MaxElements: MaxElements})
	if err != nil {
		return
	}
	found := Target{Role: was.Role, Name: was.Name}.Matches(page)
	if was.Context != "" {
		found = slices.DeleteFunc(found, func(item protocol.Item) bool { return item.Context != was.Context })
	}
	if len(found) == 1 && found[0].Node != ref {
		title, now := printable.Quote(printable.Clip(page.Title, 60)), outline.BriefItem(found[0])
		failure.With("replacement", string(RefTarget(found[0]))).WithHint("nothing was done; the page %s now has %s", title, now)
	}
}
