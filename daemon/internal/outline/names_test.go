package outline

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"bsk/extension/protocol"
)

func linesOf(items ...protocol.Item) (lines []protocol.Line) {
	for i, item := range items {
		if item.Role != "" && item.Role != "heading" {
			item.Node = i + 1
		}
		lines = append(lines, protocol.Line{Items: []protocol.Item{item}})
	}
	return lines
}

func TestANameHasARefWhereItWouldNotDoAsATarget(t *testing.T) {
	lines := linesOf(
		protocol.Item{Role: "link", Name: "Shown"},
		protocol.Item{Role: "link", Name: "Help"},
		protocol.Item{Role: "checkbox", Name: "Gift", States: []string{"checked", "required"}},
		protocol.Item{Role: "link", Name: "Orders", Context: "Account"},
		protocol.Item{Role: "link", Name: "Terms and conditions of sale and delivery"},
		protocol.Item{Role: "combobox", Value: "Size"},
		protocol.Item{Role: "link", Name: "a | b @e1"},
		protocol.Item{Role: "button", Name: "Delete", Context: "Dune"},
		protocol.Item{Role: "button", Name: "Delete", Context: "Emma"},
		protocol.Item{Role: "link", Name: "17"},
	)
	want := `link: Help | Orders @e4 | Terms and conditions of sale … @e5 | "a | b @e1"
checkbox: Gift [checked]
combobox: ="Size" @e6`
	if got := strings.Join(Names(lines, lines[:1]), "\n"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestCommandsAreNamedBeforeToolsAndContent(t *testing.T) {
	var items []protocol.Item
	for i := range 40 {
		items = append(items, protocol.Item{Role: "button", Name: fmt.Sprint("Tool ", i)})
	}
	for i := range 40 {
		items = append(items, protocol.Item{Role: "link", Name: fmt.Sprint("The title of story ", i)})
	}
	items = append(items, protocol.Item{Role: "link", Name: "Next"}, protocol.Item{Role: "button", Name: "Save the draft"})
	got := strings.Join(Names(linesOf(items...), nil), "\n")
	if !strings.Contains(got, "Next") || !strings.Contains(got, "Save the draft") || len(got) > namesRoom+20 {
		t.Errorf("got %s", got)
	}
}

func TestNamesStayOnTheirLines(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for range 200 {
		for _, line := range Names(randomPage(random).Lines, nil) {
			if strings.ContainsAny(line, "\n\r\x1b\u2028\u202e") {
				t.Fatalf("%q", line)
			}
		}
	}
}

func TestATitleLosesOnlyWholePartsThatWereThereBefore(t *testing.T) {
	for _, c := range [][3]string{
		{"Cart - Books - Shop", "Dune - Books - Shop", `"Cart …"`},
		{"Cart | Toys | Shop", "Dune | Books | Shop", `"Cart | Toys …"`},
		{"Order saved", "Draft saved", `"Order saved"`},
		{"Cart - Shop", "", `"Cart - Shop"`},
	} {
		if got := BriefTitle(c[0], c[1]); got != c[2] {
			t.Errorf("%q after %q is %s, want %s", c[0], c[1], got, c[2])
		}
	}
}
