// Package risk judges whether using a control looks irreversible: paying,
// deleting, sending, publishing, transferring and the like. It is a heuristic
// over the page's own words, so a page that mislabels its controls defeats it.
package risk

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// Kind is a sort of irreversible action.
type Kind string

// The kinds.
const (
	Pay      Kind = "pay"
	Transfer Kind = "transfer"
	Delete   Kind = "delete"
	Send     Kind = "send"
	Publish  Kind = "publish"
	Commit   Kind = "commit" // signing, approving, and whatever says it is final
	Custom   Kind = "custom" // named by a rule
	Change   Kind = "change" // of a GET: it acts, though perhaps not for good
)

// Control describes what is about to be used. A text field stands for pressing
// Enter in it; do not judge a click on one.
type Control struct {
	Role      string `json:"role,omitempty"` // ARIA role
	Name      string `json:"name,omitempty"` // accessible name
	InputType string `json:"inputType,omitempty"`
	Href      string `json:"href,omitempty"`
	Form      Form   `json:"form,omitzero"`
	Dialog    Dialog `json:"dialog,omitzero"`

	// Confirm is the message of a confirm dialog about to be accepted. The
	// other fields are then ignored.
	Confirm string `json:"confirm,omitempty"`
}

// Form is the form that a control belongs to.
type Form struct {
	Action      string   `json:"action,omitempty"`
	Method      string   `json:"method,omitempty"`
	Fields      []string `json:"fields,omitempty"`      // names or autocomplete tokens, never values
	SubmitLabel string   `json:"submitLabel,omitempty"` // of the default button
}

// Dialog is the in-page dialog around a control.
type Dialog struct {
	Title string `json:"title,omitempty"`
	Text  string `json:"text,omitempty"`
}

// Rules extend the built-in vocabulary.
type Rules struct {
	Confirm []string // words that make a label or a message irreversible
	Never   []string // whole labels or messages that never are
}

// excuse goes by whole labels only: "Send test" must not excuse "Send test to everyone".
func (r Rules) excuse(label words) bool { return label.isAny(phrasesOf(r.Never)) }

// Finding says why a control looks irreversible.
type Finding struct {
	Kind   Kind   `json:"kind"`
	Reason string `json:"reason"`
}

// Judge reports whether using c looks irreversible, and why.
func Judge(c Control, rules Rules) (Finding, bool) {
	label := split(c.label())
	if rules.excuse(label) {
		return Finding{}, false
	}
	j := judge{Control: c, custom: vocabulary{Custom: phrasesOf(rules.Confirm)}}
	f := j.decide(label)
	return f, f.Kind != ""
}

// label returns the words that say what using the control does.
func (c Control) label() string {
	switch {
	case c.Confirm != "":
		return c.Confirm
	case c.isTextField():
		return c.Form.SubmitLabel
	}
	return c.Name
}

func (c Control) isTextField() bool {
	return slices.Contains([]string{"textbox", "searchbox", "combobox", "spinbutton"}, c.Role) ||
		slices.Contains([]string{"text", "search", "email", "password", "number", "tel", "url"}, c.InputType)
}

// onlySelects reports whether the control picks something for a later action.
func (c Control) onlySelects() bool {
	return slices.Contains([]string{"checkbox", "radio", "tab", "treeitem", "columnheader", "heading", "slider"}, c.Role) ||
		slices.Contains([]string{"checkbox", "radio", "reset", "file"}, c.InputType)
}

// navigates reports whether the control is a link to another page.
func (c Control) navigates() bool {
	return c.Role == "link" && c.Href != "" && !strings.HasSuffix(c.Href, "#") && !strings.HasPrefix(c.Href, "javascript:")
}

type judge struct {
	Control
	custom vocabulary
}

func (j judge) decide(label words) Finding {
	v := builtIn()
	if f := j.custom.search(label, "it says"); f.Kind != "" {
		return f
	}
	switch {
	case j.Confirm != "":
		return j.inProse(label, "the dialog says")
	case j.onlySelects(), j.Role == "searchbox", j.InputType == "search":
		return Finding{}
	case j.navigates():
		return j.inLink(label)
	}
	if f := inLabel(label); f.Kind != "" {
		return f
	}
	if j.isTextField() && len(label) == 0 && len(j.Form.Fields) <= 1 && split(j.Name).startsWithAny(v.composers) {
		return Finding{Send, "Enter in a message box sends the message"}
	}
	// Outside a form that posts, this button only opens the box to write in.
	if strings.EqualFold(j.Form.Method, "post") && slices.Equal(label, words{"comment"}) {
		return Finding{Publish, `it says "comment"`}
	}
	if price.MatchString(j.label()) && label.startsWithAny(v.spending) {
		return Finding{Pay, "it names a price"}
	}
	// Only a label that merely agrees takes all its meaning from its surroundings.
	if label.containsAny(v.preliminary) {
		return Finding{}
	}
	if len(label) > 0 && !label.startsWithAny(v.assent) {
		return j.underWarning(label)
	}
	// An unnamed button in a dialog is most often its close icon.
	if len(label) > 0 || j.isTextField() {
		if f := j.inDialog(); f.Kind != "" {
			return f
		}
	}
	return j.inForm()
}

var price = regexp.MustCompile(`\p{Sc} ?\d|\d ?(\p{Sc}|元|USD|EUR|GBP)`)

// underWarning judges a button with a verb of its own by a short dialog's warning, unless it backs out.
func (j judge) underWarning(label words) Finding {
	const maxWords = 80
	v, text := builtIn(), split(j.Dialog.Title+" "+j.Dialog.Text)
	if len(text) > maxWords || label.startsWithAny(v.preparing) || label.startsWithAny(v.leaving) {
		return Finding{}
	}
	return v.warnings.search(text, "its dialog says")
}

// maxLabelWords is the length beyond which a name is content, such as a row of
// a list, unless it begins with the verb.
const maxLabelWords = 10

func inLabel(label words) Finding {
	v := builtIn()
	label = label.without(v.harmless)
	if label.startsWithAny(v.preparing) && !label.containsAny(v.conjunctions) ||
		label.endsWithAny(v.topics) && !label.startsWithAny(v.destroying) {
		return Finding{}
	}
	if label.length() > maxLabelWords {
		label = label[:3]
	}
	if f := v.verbs.search(label, "it says"); f.Kind != "" {
		return f
	}
	for _, verb := range v.deciding {
		if label.startsWith(verb) && len(label) > len(verb) && !label.containsAny(v.slight) && !label.containsAny(v.preliminary) {
			return Finding{Commit, fmt.Sprintf("it says %q", label)}
		}
	}
	for label.startsWithAny(v.fillers) {
		label = label[1:]
	}
	for _, kind := range kinds {
		for _, verb := range v.leadingVerbs[kind] {
			if label.startsWith(verb) {
				return Finding{kind, fmt.Sprintf("it says %q", verb)}
			}
		}
	}
	return Finding{}
}

var manual = regexp.MustCompile(`/(docs?|help)/`)

// inLink judges a link. Most lead to a page with the real button, so only those
// that old-style applications use to delete at once count.
func (j judge) inLink(label words) Finding {
	const maxWords = 4
	v := builtIn()
	if len(label) > maxWords || len(label.without(v.harmless)) < len(label) || manual.MatchString(j.Href) {
		return Finding{}
	}
	if f := inLabel(label); f.Kind == Delete {
		return f
	}
	if f := inAddress(j.Href, "the link leads to"); f.Kind == Delete {
		return f
	}
	return Finding{}
}

func (j judge) inDialog() Finding {
	title := split(j.Dialog.Title)
	if title.containsAny(builtIn().notices) {
		return Finding{}
	}
	if f := j.inProse(title, "its dialog says"); f.Kind != "" {
		return f
	}
	return j.inProse(split(j.Dialog.Text), "its dialog says")
}

func (j judge) inProse(text words, where string) Finding {
	v := builtIn()
	if f := j.custom.search(text, where); f.Kind != "" {
		return f
	}
	if f := v.warnings.search(text, where); f.Kind != "" || text.containsAny(v.notices) {
		return f
	}
	text = text.without(v.harmless)
	if f := v.verbs.search(text, where); f.Kind != "" {
		return f
	}
	// These verbs double as nouns, so they count only where a verb would stand.
	for i := range text {
		if i == 0 || text[:i].endsWithAny(v.beforeVerb) {
			if f := inLabel(text[i:min(i+2, len(text))]); f.Kind != "" {
				return Finding{f.Kind, fmt.Sprintf("%s %q", where, text[i:i+1])}
			}
		}
	}
	return Finding{}
}

func (j judge) inForm() Finding {
	v := builtIn()
	for _, field := range j.Form.Fields {
		if f := v.fields.search(splitIdentifier(field), "its form has the field"); f.Kind != "" {
			return f
		}
	}
	if strings.EqualFold(j.Form.Method, "post") {
		return inAddress(j.Form.Action, "its form posts to")
	}
	return Finding{}
}

// inAddress looks at the parts of a URL that name an operation: the last
// segment of the path that is not an id, and parameters such as action=.
func inAddress(address, where string) Finding {
	u, err := url.Parse(address)
	if err != nil {
		return Finding{}
	}
	var operation words
	for segment := range strings.SplitSeq(u.Path, "/") {
		if segment != "" && !strings.ContainsAny(segment, "0123456789") {
			operation = splitIdentifier(segment)
		}
	}
	for _, key := range []string{"action", "act", "do", "op", "cmd", "_method"} {
		operation = append(operation, splitIdentifier(u.Query().Get(key))...)
	}
	if operation.containsAny(builtIn().preliminary) {
		return Finding{}
	}
	return builtIn().operations.search(operation, where)
}
