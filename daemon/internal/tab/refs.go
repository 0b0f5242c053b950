package tab

import (
	"cmp"
	"slices"
	"sync"

	"bsk/client"
	"bsk/extension/protocol"
)

const (
	// keptDocuments is how many documents' refs are remembered, the latest used. Older refs are
	// refused like any that is gone.
	//
	//bsk:limit kept
	keptDocuments = 500
	// maxLabels is how many refs also remember what they were called, for an error to say.
	maxLabels = 5000
)

// Refs gives each node of each document a number that the session never uses again.
//
// A document numbers its own nodes from 1, so a ref table is a few runs of numbers, however large
// the page is.
type Refs struct {
	mu   sync.Mutex
	last int
	docs []*Document // the latest used last
}

// Document is one document in one frame.
type Document struct {
	Tab   client.TabID
	Frame Frame
	Token string

	refs *Refs
	// The rest is guarded by refs.mu.
	source string
	// route is that of the last answer, and shownRoute the last that the agent was shown.
	route, shownRoute int
	runs              []refRun
	nodes             int
	labels            map[int]refLabel
}

// Source is the address by which the document is judged: its own, or that of the site that it came from.
func (d *Document) Source() string {
	d.refs.mu.Lock()
	defer d.refs.mu.Unlock()
	return d.source
}

// ShownRoute is the route at which the agent was last shown the document, or -1.
func (d *Document) ShownRoute() int {
	d.refs.mu.Lock()
	defer d.refs.mu.Unlock()
	return cmp.Or(d.shownRoute, -1)
}

// NoteShown notes that the agent has been shown a tab's documents as they last answered.
func (r *Refs) NoteShown(tab client.TabID) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, doc := range r.docs {
		if doc.Tab == tab {
			doc.shownRoute = doc.route
		}
	}
}

type refLabel struct{ role, name, context string }

// refRun maps count nodes from node on to as many refs from ref on.
type refRun struct{ node, ref, count int }

// Handle is one node of one document.
type Handle struct {
	Doc  *Document
	Node int
}

// Locator names the node to the page script.
func (h Handle) Locator() protocol.Locator {
	return protocol.Locator{Document: h.Doc.Token, Node: h.Node}
}

// admit returns the document that gave an answer, having given refs to all its nodes so far.
func (r *Refs) admit(tab client.TabID, frame Frame, answer protocol.PageResult) *Document {
	token, nodes := answer.Document, answer.Nodes
	if token == "" {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	doc := &Document{Tab: tab, Frame: frame, Token: token, refs: r}
	if i := slices.IndexFunc(r.docs, func(d *Document) bool { return d.Token == token && d.Tab == tab }); i >= 0 {
		doc = r.docs[i]
		r.docs = slices.Delete(r.docs, i, i+1)
	}
	r.docs = append(r.docs[max(0, len(r.docs)+1-keptDocuments):], doc)
	doc.source, doc.route = answer.Source, answer.Route
	r.trimLabelsLocked()
	if fresh := nodes - doc.nodes; fresh > 0 {
		if len(doc.labels) >= maxLabels {
			doc.labels = nil // to make room for the fresh ones
		}
		if last := len(doc.runs) - 1; last >= 0 && doc.runs[last].ref+doc.runs[last].count == r.last+1 {
			doc.runs[last].count += fresh
		} else {
			doc.runs = append(doc.runs, refRun{node: doc.nodes + 1, ref: r.last + 1, count: fresh})
		}
		doc.nodes, r.last = nodes, r.last+fresh
	}
	return doc
}

// Find returns the node behind a ref and, if that is remembered, what it was called.
func (r *Refs) Find(ref int) (handle Handle, label protocol.Item, found bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, doc := range r.docs {
		for _, run := range doc.runs {
			if offset := ref - run.ref; offset >= 0 && offset < run.count {
				known := doc.labels[ref]
				return Handle{doc, run.node + offset}, protocol.Item{Role: known.role, Name: known.name, Context: known.context}, true
			}
		}
	}
	return Handle{}, protocol.Item{}, false
}

// Publish turns the items' node numbers into refs, in place.
func (d *Document) Publish(items []protocol.Item) {
	d.refs.mu.Lock()
	defer d.refs.mu.Unlock()
	for i, item := range items {
		if item.Node == 0 {
			continue
		}
		at, _ := slices.BinarySearchFunc(d.runs, item.Node, func(run refRun, node int) int { return run.node + run.count - 1 - node })
		if at == len(d.runs) {
			items[i].Node = 0
			continue
		}
		ref := d.runs[at].ref + item.Node - d.runs[at].node
		items[i].Node = ref
		if d.labels == nil {
			d.labels = map[int]refLabel{}
		}
		if len(d.labels) < maxLabels {
			d.labels[ref] = refLabel{item.Role, item.Name, item.Context}
		}
	}
}

// trimLabelsLocked forgets the labels of the documents that were used longest ago.
func (r *Refs) trimLabelsLocked() {
	count := 0
	for i, doc := range slices.Backward(r.docs) {
		if count += len(doc.labels); count > maxLabels && i < len(r.docs)-1 {
			doc.labels = nil
		}
	}
}

// Published returns one item with its node number turned into a ref.
func (d *Document) Published(item protocol.Item) protocol.Item {
	items := []protocol.Item{item}
	d.Publish(items)
	return items[0]
}

// FrameOf returns the frame of the document with the given token.
func (r *Refs) FrameOf(token string) Frame {
	r.mu.Lock()
	defer r.mu.Unlock()
	if i := slices.IndexFunc(r.docs, func(d *Document) bool { return d.Token == token }); i >= 0 {
		return r.docs[i].Frame
	}
	return Frame{}
}

// TopOf returns the token of the main document that holds the document with the given token.
func (r *Refs) TopOf(token string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	i := slices.IndexFunc(r.docs, func(d *Document) bool { return d.Token == token })
	if i < 0 {
		return ""
	}
	doc := r.docs[i]
	for doc.Frame.Owner != nil {
		doc = doc.Frame.Owner.Doc
	}
	return doc.Token
}
