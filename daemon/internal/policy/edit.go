package policy

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// Everyone stands for the top of the file where an edit takes a principal.
const Everyone = ""

// An Edit changes the text of a policy and leaves its comments and layout alone.
type Edit func(*document) error

// UsePreset sets the preset of a principal, or of Everyone.
func UsePreset(principal string, preset Preset) Edit {
	return func(d *document) error {
		quoted := strconv.Quote(string(preset))
		if e, ok := d.find(keyFor(principal, "preset")...); ok {
			return d.splice(e.start, e.value.end, quoted)
		}
		return d.insertKey(principal, "preset = "+quoted)
	}
}

// AllowSite moves a site to the allow list. The first site there makes the list
// exclusive. It fails if a wider deny rule would still refuse the site.
func AllowSite(principal string, site Site) Edit {
	return func(d *document) error {
		if err := d.removeSite(keyFor(principal, "deny"), site); err != nil {
			return err
		}
		p, err := Parse([]byte(d.text))
		if err != nil {
			return err
		}
		for _, denied := range p.denyList(principal) {
			if denied.value.Covers(site) {
				return fmt.Errorf("%s would still be refused by %s, because deny always wins", site, denied.rule)
			}
		}
		return d.addSite(principal, "allow", site)
	}
}

// DenySite adds a site to the deny list. It leaves the allow list alone:
// emptying that would open every other site.
func DenySite(principal string, site Site) Edit {
	return func(d *document) error { return d.addSite(principal, "deny", site) }
}

// ForgetSite takes a site off both lists, which undoes AllowSite or DenySite.
func ForgetSite(principal string, site Site) Edit {
	return func(d *document) error {
		if err := d.removeSite(keyFor(principal, "allow"), site); err != nil {
			return err
		}
		return d.removeSite(keyFor(principal, "deny"), site)
	}
}

// apply returns data after the edit. Both must be valid policies.
func (edit Edit) apply(data []byte) ([]byte, error) {
	if _, err := Parse(data); err != nil {
		return nil, err
	}
	doc, err := readDocument(data)
	if err != nil {
		return nil, err
	}
	if err := edit(doc); err != nil {
		return nil, err
	}
	edited := []byte(doc.text)
	if _, err := Parse(edited); err != nil {
		return nil, fmt.Errorf("the change was not made, as it would give: %w", err)
	}
	return edited, nil
}

func keyFor(principal, key string) []string {
	if principal == Everyone {
		return []string{key}
	}
	return []string{"principal", principal, key}
}

func (d *document) addSite(principal, list string, site Site) error {
	quoted := strconv.Quote(site.String())
	e, ok := d.find(keyFor(principal, list)...)
	if !ok {
		return d.insertKey(principal, list+" = ["+quoted+"]")
	}
	if e.indexOf(site) >= 0 {
		return nil
	}
	bracket := e.end - 1
	if len(e.items) == 0 {
		return d.splice(bracket, bracket, quoted)
	}
	last := e.items[len(e.items)-1]
	bracketLine := d.lineStart(bracket)
	if bracketLine <= last.end {
		return d.splice(last.end, last.end, ", "+quoted)
	}
	// One item a line: a comment after the last item stays with that item.
	between := d.text[last.end:bracketLine]
	if d.commaAfter(last) < 0 {
		between = "," + between
	}
	line := d.text[d.lineStart(last.start):]
	indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	return d.splice(last.end, bracketLine, between+indent+quoted+","+d.newline())
}

func (d *document) removeSite(key []string, site Site) error {
	for {
		e, _ := d.find(key...)
		i := e.indexOf(site)
		if i < 0 {
			return nil
		}
		start, end, kept := e.items[i].start, e.items[i].end, ""
		if comma := d.commaAfter(e.items[i]); comma >= 0 {
			kept = strings.TrimLeft(d.text[end:comma], " \t")
			end = len(d.text) - len(strings.TrimLeft(d.text[comma+1:], " \t"))
		} else if i > 0 && strings.Trim(d.text[e.items[i-1].end:start], ", \t") == "" {
			start = e.items[i-1].end
		}
		if from, to := d.lineStart(start), d.nextLine(end); strings.TrimSpace(d.text[from:start]+kept+d.text[end:to]) == "" {
			start, end, kept = from, to, ""
		}
		if err := d.splice(start, end, kept); err != nil {
			return err
		}
	}
}

func (e entry) indexOf(site Site) int {
	return slices.IndexFunc(e.items, func(item value) bool {
		listed, err := ParseSite(item.text)
		return err == nil && listed == site
	})
}

// commaAfter returns the offset of the comma that follows an array item, or -1.
func (d *document) commaAfter(item value) int {
	for i := item.end; d.text[i] != ']'; i++ {
		switch d.text[i] {
		case ',':
			return i
		case '#':
			i = d.nextLine(i) - 1
		}
	}
	return -1
}

// insertKey adds a line to the principal's table, which it makes if need be.
func (d *document) insertKey(principal, line string) error {
	nl := d.newline()
	at := 0
	if principal == Everyone {
		for _, e := range d.entries {
			if e.kind == unstable.Table {
				break
			}
			at = max(at, d.nextLine(e.end))
		}
	} else if table, ok := d.find("principal", principal); ok && table.kind == unstable.Table {
		at = d.nextLine(table.end)
	} else {
		at, line = len(d.text), nl+"["+dotted([]string{"principal", principal})+"]"+nl+line
	}
	if at > 0 && d.text[at-1] != '\n' {
		line = nl + line
	}
	return d.splice(at, at, line+nl)
}

// splice replaces a stretch of the text and reads the document afresh.
func (d *document) splice(start, end int, replacement string) error {
	edited, err := readDocument([]byte(d.text[:start] + replacement + d.text[end:]))
	if err != nil {
		return fmt.Errorf("make this change in an editor; it does not fit the layout of the file: %w", err)
	}
	*d = *edited
	return nil
}

func (d *document) newline() string {
	if strings.Contains(d.text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

func (d *document) lineStart(at int) int { return strings.LastIndexByte(d.text[:at], '\n') + 1 }

func (d *document) nextLine(at int) int {
	if i := strings.IndexByte(d.text[at:], '\n'); i >= 0 {
		return at + i + 1
	}
	return len(d.text)
}
