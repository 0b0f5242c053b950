// Package risk judges whether using a control or sending a request looks irreversible: paying,
// deleting, sending, publishing, transferring and the like. It is a heuristic over the site's
// own words, so a site that mislabels both defeats it.
package risk

import (
	"cmp"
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
	Icon      Icon   `json:"icon,omitzero"`
	Language  string `json:"language,omitempty"` // as the page declares it
	Folds     bool   `json:"folds,omitempty"`    // it is the header of an accordion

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

// Excuses reports whether a control's label is one of those that never need approval.
func (r Rules) Excuses(label string) bool { return r.excuse(split(label)) }

// Finding says why a control looks irreversible.
type Finding struct {
	Kind   Kind   `json:"kind"`
	Reason string `json:"reason"`
}

// Judge reports whether using c looks irreversible, and why.
func Judge(c Control, rules Rules) (Finding, bool) {
	if rules.excuse(split(c.label())) {
		return Finding{}, false
	}
	j := judge{Control: c, custom: vocabulary{Custom: phrasesOf(rules.Confirm)}}
	f := j.decide()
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

func (j judge) decide() Finding {
	v := builtIn()
	if f := j.custom.search(split(j.label()), "it says"); f.Kind != "" {
		return f
	}
	label := v.read(j.label())
	switch {
	case j.Confirm != "":
		return j.inProse(j.Confirm, "the dialog says")
	case j.onlySelects(), j.Folds && j.Form.SubmitLabel == "", j.Role == "searchbox", j.InputType == "search":
		return Finding{}
	case j.navigates():
		return j.inLink(label)
	}
	if f := cmp.Or(j.inLabel(label, "it says"), j.inIcon()); f.Kind != "" {
		return f
	}
	if j.isTextField() && len(label) == 0 && len(j.Form.Fields) <= 1 && v.read(j.Name).startsWithAny(v.composers) {
		return Finding{Send, "Enter in a message box sends the message"}
	}
	// Outside a form that posts, this button only opens the box to write in.
	if strings.EqualFold(j.Form.Method, "post") && label.isAny(v.commenting) {
		return Finding{Publish, "it says " + quote(label)}
	}
	if price.MatchString(j.label()) && (v.spending.lead(label) || v.spending.lead(v.read(price.Split(j.label(), 2)[0]))) {
		return Finding{Pay, "it names a price"}
	}
	// Only a label that merely agrees takes all its meaning from its surroundings.
	if label.containsAny(v.preliminary) {
		return Finding{}
	}
	if len(label) > 0 && !v.assent.lead(label) {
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

var price = regexp.MustCompile(`\p{Sc} ?\d|\d[\d.,]*\p{Zs}?(\p{Sc}|元|USD|EUR|GBP)`)

// underWarning judges a button with a verb of its own by a short dialog's warning, unless it backs out.
func (j judge) underWarning(label words) Finding {
	const maxWords = 80
	v := builtIn()
	text := v.read(j.Dialog.Title + " " + j.Dialog.Text)
	if text.length() > maxWords || v.preparing.lead(label) || v.leaving.lead(label) {
		return Finding{}
	}
	return v.warnings.search(text, "its dialog says")
}

// maxLabelWords is the length beyond which a name is content, such as a row of
// a list, unless it begins or ends with the verb.
const maxLabelWords = 10

func (j judge) inLabel(label words, where string) Finding {
	v := builtIn()
	label = label.without(v.harmless)
	if v.preparing.lead(label) && !label.containsAny(v.conjunctions) || label.endsWithAny(v.topics) && !v.forceful.lead(label) {
		return Finding{}
	}
	start := label
	if label.length() > maxLabelWords {
		start = label[:3]
	}
	if f := v.verbs.search(start, where); f.Kind != "" {
		return f
	}
	if verb := v.deciding.of(
		start,
	); verb != nil && len(start) > len(verb) && !start.containsAny(v.slight) &&
		!start.containsAny(v.preliminary) {
		return Finding{Commit, where + " " + quote(start)}
	}
	for label.startsWithAny(v.fillers) {
		label = label[1:]
	}
	language, _, _ := strings.Cut(strings.ToLower(j.Language), "-")
	for _, kind := range kinds {
		if verb := v.leadingVerbs[kind].of(label); verb != nil && !verb.isAny(v.falseFriends[language]) {
			return Finding{kind, where + " " + quote(verb)}
		}
	}
	return Finding{}
}

// inLink judges a link. Most lead to a page with the real button, so only those
// that old-style applications use to delete at once count.
func (j judge) inLink(label words) Finding {
	const maxWords = 4
	if label.length() > maxWords || len(label.without(builtIn().harmless)) < len(label) {
		return Finding{}
	}
	a := parseAddress(j.Href)
	if f := a.order(); f.Kind == Delete {
		return f
	}
	if f := cmp.Or(j.inLabel(label, "it says"), j.inIcon()); f.Kind == Delete && !a.isTitled(label) {
		return f
	}
	return Finding{}
}

// isTitled reports whether the words of a link to this address are the name of a file, an article, a folder or a tag.
func (a address) isTitled(label words) bool {
	t, all := terms(), len(a.segments)
	names := func(f Field) bool { return keyOf(f).isAny(t.Subjects) && slices.Equal(split(f.Value), label) }
	if len(label) > 0 && slices.ContainsFunc(a.query, names) {
		return true
	}
	if all == 0 {
		return false
	}
	name := split(a.segments[all-1])
	return a.namesFile() || a.isUnder(t.Trees, all) || a.isUnder(t.Manuals, all-1) && !isID(a.segments[all-1]) ||
		len(name) > 0 && label.endsWith(name) || name.isAny(t.Places)
}

func (j judge) inDialog() Finding {
	if builtIn().read(j.Dialog.Title).containsAny(builtIn().notices) {
		return Finding{}
	}
	return cmp.Or(j.inProse(j.Dialog.Title, "its dialog says"), j.inProse(j.Dialog.Text, "its dialog says"))
}

func (j judge) inProse(prose, where string) Finding {
	v := builtIn()
	if f := j.custom.search(split(prose), where); f.Kind != "" {
		return f
	}
	text := v.read(prose)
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
			if f := j.inLabel(text[i:min(i+2, len(text))], where); f.Kind != "" {
				return f
			}
		}
	}
	return Finding{}
}

func (j judge) inForm() Finding {
	v := builtIn()
	for _, field := range j.Form.Fields {
		if f := v.fields.search(splitIdentifier(field).without(v.articles), "its form has the field"); f.Kind != "" {
			return f
		}
	}
	if !strings.EqualFold(j.Form.Method, "post") {
		return Finding{}
	}
	a := parseAddress(j.Form.Action)
	for _, name := range append(actions(a.query), a.operation()) {
		if f := inWrite(name, "its form posts to"); f.Kind != "" {
			return f
		}
	}
	return Finding{}
}
