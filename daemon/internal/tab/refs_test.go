package tab

import (
	"fmt"
	"testing"

	"bsk/extension/protocol"
)

func TestRefsStayRightAndSmallAsDocumentsGrow(t *testing.T) {
	const step = 100
	refs, given := new(Refs), map[int]Handle{}
	for _, token := range []string{"app", "frame", "app"} {
		for range 2 * maxLabels / step {
			doc := refs.admit(1, Frame{}, protocol.PageResult{Document: token})
			first := doc.nodes + 1
			refs.admit(1, Frame{}, protocol.PageResult{Document: token, Nodes: doc.nodes + step})
			for node := first; node < first+step; node++ {
				given[doc.Published(protocol.Item{Node: node, Role: "button", Name: fmt.Sprint(node)}).Node] = Handle{doc, node}
			}
		}
	}
	labelled := 0
	for ref := 1; ref <= 6*maxLabels; ref++ {
		handle, label, _ := refs.Find(ref)
		if handle != given[ref] || label.Name != "" && label.Name != fmt.Sprint(handle.Node) {
			t.Fatalf("@e%d is %v, called %q; want %v", ref, handle, label.Name, given[ref])
		}
		if label.Name != "" {
			labelled++
		}
	}
	if runs := len(refs.docs[0].runs) + len(refs.docs[1].runs); runs != 3 || labelled < step || labelled > maxLabels {
		t.Errorf("the table has %d runs and %d labels", runs, labelled)
	}
}
