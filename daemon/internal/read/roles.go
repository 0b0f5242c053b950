package read

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"bsk/client"
)

// textRole is the role in a target that names visible text.
const textRole = "text"

// The roles that the page script prints. A control has a ref wherever it is printed.
var (
	controlRoles = strings.Fields(`button link textbox searchbox combobox listbox option checkbox radio switch slider spinbutton tab
		treeitem menuitem menuitemcheckbox menuitemradio canvas video audio clickable`)
	otherRoles = strings.Fields(`text main navigation banner contentinfo complementary search dialog alertdialog alert status log table
		grid treegrid tree menu menubar tablist radiogroup tooltip form region group toolbar tabpanel figure cell gridcell columnheader
		rowheader heading img row listitem article progressbar meter iframe`)
)

// likelyRoles are what other tools' and HTML's words are called here.
var likelyRoles = map[string]string{
	"a": "link", "input": "textbox", "textarea": "textbox", "field": "textbox", "select": "combobox", "dropdown": "combobox",
	"image": "img", "li": "listitem", "modal": "dialog", "frame": "iframe",
}

func isRole(word string) bool {
	return slices.Contains(controlRoles, word) || slices.Contains(otherRoles, word)
}

// lostItsQuotes reports a selector that may be a role and a name, as Windows PowerShell passes on 'button "Save"'.
func (t Target) lostItsQuotes() bool {
	role, name, _ := strings.Cut(t.Selector, " ")
	first, _ := utf8.DecodeRuneInString(name)
	return isRole(role) && unicode.IsLetter(first) && !strings.ContainsAny(name, "#[>")
}

func checkRole(role, quotedName string) error {
	if isRole(role) {
		return nil
	}
	err := client.Errorf(client.InvalidParams, "%q is not a role that bsk prints", role).WithReason("unknown_role")
	if likely, known := likelyRoles[role]; known {
		return err.WithHint("write %s %s", likely, quotedName)
	}
	return err.WithHint("use the role that `bsk observe` shows, or write text %s", quotedName)
}
