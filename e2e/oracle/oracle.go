// Package oracle holds an observation against what Chrome itself says of a page: its accessibility
// tree, and its layout. It shares no code with the page script.
package oracle

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"bsk/e2e/rig"
)

// controlRoles maps the roles in Chrome's tree that are controls to the roles that bsk prints.
var controlRoles = map[string]string{
	"DisclosureTriangle": "button", "doc-noteref": "link", "doc-backlink": "link", "doc-biblioref": "link", "doc-glossref": "link",
}

func init() {
	for role := range strings.FieldsSeq("button link textbox searchbox combobox listbox option checkbox radio switch slider " +
		"spinbutton tab treeitem menuitem menuitemcheckbox menuitemradio") {
		controlRoles[role] = role
	}
}

// Tally counts Chrome's visible controls, and describes those that an observation lacks.
type Tally struct {
	Controls int
	// ByPlaceholder counts the fields that Chrome names by their placeholder, which bsk prints as such.
	ByPlaceholder int
	// ByNeighbour counts the fields that Chrome leaves nameless, and bsk names by the text beside them.
	ByNeighbour int
	Missed      []string
}

// Add adds another page's tally.
func (t *Tally) Add(other Tally) {
	t.Controls += other.Controls
	t.ByPlaceholder += other.ByPlaceholder
	t.ByNeighbour += other.ByNeighbour
	t.Missed = append(t.Missed, other.Missed...)
}

// Percent is the share of the controls that have a ref with the same role and name.
func (t Tally) Percent() float64 {
	return 100 * float64(t.Controls-len(t.Missed)) / float64(t.Controls)
}

func (t Tally) String() string {
	return fmt.Sprintf("%d of %d controls (%.2f%%), of which %d by placeholder and %d by neighbour",
		t.Controls-len(t.Missed), t.Controls, t.Percent(), t.ByPlaceholder, t.ByNeighbour)
}

const quoted = `"(?:[^"\\]|\\.)*"`

var (
	quotedText = regexp.MustCompile(quoted)
	// The first branch passes over text, which may look like a control.
	controlLine = regexp.MustCompile(
		quoted + `|@e\d+ (\w+)(?: (` + quoted + `))?(?: \[(?:` + quoted + `|[^\]])*\])*(?: placeholder=(` + quoted + `))?`,
	)
)

func unquote(text string) string {
	var plain string
	_ = json.Unmarshal([]byte(text), &plain)
	return plain
}

func describe(role, name string) string {
	return fmt.Sprintf("%s %q", role, strings.Join(strings.Fields(name), " "))
}

// Controls matches each visible control of the accessibility tree with one ref of a snapshot.
func Controls(view *rig.View, snapshot string) Tally {
	named, hinted := map[string]int{}, map[string]int{}
	for _, match := range controlLine.FindAllStringSubmatch(snapshot, -1) {
		named[describe(match[1], unquote(match[2]))]++
		if match[2] == "" && match[3] != "" {
			hinted[describe(match[1], unquote(match[3]))]++
		}
	}
	var tree struct {
		Nodes []struct {
			Ignored          bool
			Role, Name       struct{ Value string }
			BackendDOMNodeID int
		}
	}
	view.Call("Accessibility.getFullAXTree", struct{}{}, &tree)
	drawn := layoutOf(view)
	var tally Tally
	var nameless []string
	for _, node := range tree.Nodes {
		role := controlRoles[node.Role.Value]
		if role == "" || node.Ignored || !drawn.visible[node.BackendDOMNodeID] {
			continue
		}
		tally.Controls++
		switch control := describe(role, node.Name.Value); {
		case named[control] > 0:
			named[control]--
		case hinted[control] > 0:
			hinted[control]--
			named[describe(role, "")]--
			tally.ByPlaceholder++
		case node.Name.Value == "" && slices.Contains([]string{"textbox", "combobox", "checkbox", "radio"}, role):
			nameless = append(nameless, role)
		default:
			tally.Missed = append(tally.Missed, control)
		}
	}
	// A nameless field gets a ref of its role that no other control has claimed.
	for _, role := range nameless {
		spare := slices.Sorted(maps.Keys(named))
		i := slices.IndexFunc(spare, func(control string) bool { return named[control] > 0 && strings.HasPrefix(control, role+" ") })
		if i < 0 {
			tally.Missed = append(tally.Missed, describe(role, ""))
			continue
		}
		named[spare[i]]--
		tally.ByNeighbour++
	}
	return tally
}

// MissingText returns the visible text nodes whose letters and digits a snapshot does not have in
// the same order, and how many were looked for.
func MissingText(view *rig.View, snapshot string) (missing []string, total int) {
	var printed strings.Builder
	for _, text := range quotedText.FindAllString(snapshot, -1) {
		printed.WriteString(letters(unquote(text)))
	}
	rest := printed.String()
	for _, text := range layoutOf(view).texts {
		wanted := letters(text)
		if wanted == "" {
			continue
		}
		total++
		if _, after, found := strings.Cut(rest, wanted); found {
			rest = after
		} else {
			missing = append(missing, text)
		}
	}
	return missing, total
}

func letters(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

// layout is what Chrome draws of the main document: the nodes with a box of more than a pixel that
// is not off the page's top or left, unless they have visibility: hidden.
type layout struct {
	visible map[int]bool // by backend id
	texts   []string
}

func layoutOf(view *rig.View) layout {
	var snapshot struct {
		Strings   []string
		Documents []struct {
			Nodes  struct{ BackendNodeID, NodeType, NodeValue []int }
			Layout struct {
				NodeIndex []int
				Bounds    [][4]float64
				Styles    [][]int
			}
		}
	}
	view.Call("DOMSnapshot.captureSnapshot", map[string]any{"computedStyles": []string{"visibility"}}, &snapshot)
	document := snapshot.Documents[0]
	drawn := layout{visible: map[int]bool{}}
	for i, node := range document.Layout.NodeIndex {
		x, y, width, height := document.Layout.Bounds[i][0], document.Layout.Bounds[i][1], document.Layout.Bounds[i][2], document.Layout.Bounds[i][3]
		concealed := slices.ContainsFunc(document.Layout.Styles[i], func(value int) bool { return snapshot.Strings[value] != "visible" })
		if concealed || width <= 1 || height <= 1 || x+width <= 0 || y+height <= 0 {
			continue
		}
		drawn.visible[document.Nodes.BackendNodeID[node]] = true
		const textNode = 3
		if value := document.Nodes.NodeValue[node]; document.Nodes.NodeType[node] == textNode && value >= 0 {
			drawn.texts = append(drawn.texts, snapshot.Strings[value])
		}
	}
	return drawn
}
