package tab

import "bsk/client"

// SavedRefs is a ref table as it is stored. What the refs were called is left out: that is page text.
type SavedRefs struct {
	Last      int             `json:"last"`
	Documents []SavedDocument `json:"documents"`
}

// SavedDocument is one document's part of [SavedRefs].
type SavedDocument struct {
	Tab   int    `json:"tab"`
	Token string `json:"token"`
	Frame string `json:"frame,omitempty"`
	// Owner is the token of the document that holds its iframe element, and OwnerNode that element.
	Owner     string `json:"owner,omitempty"`
	OwnerNode int    `json:"owner_node,omitempty"`
	// Runs are a first node, its ref, and a count.
	Runs [][3]int `json:"runs"`
}

// Last is the highest ref so far. It changes whenever what Save returns matters anew.
func (r *Refs) Last() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.last
}

// Save returns the table for storing.
func (r *Refs) Save() SavedRefs {
	r.mu.Lock()
	defer r.mu.Unlock()
	saved := SavedRefs{Last: r.last}
	for _, doc := range r.docs {
		one := SavedDocument{Tab: int(doc.Tab), Token: doc.Token, Frame: doc.Frame.ID}
		if owner := doc.Frame.Owner; owner != nil {
			one.Owner, one.OwnerNode = owner.Doc.Token, owner.Node
		}
		for _, run := range doc.runs {
			one.Runs = append(one.Runs, [3]int{run.node, run.ref, run.count})
		}
		saved.Documents = append(saved.Documents, one)
	}
	return saved
}

// RestoreRefs is the opposite of [Refs.Save].
func RestoreRefs(saved SavedRefs) *Refs {
	r := &Refs{last: saved.Last}
	byToken := map[string]*Document{}
	for _, one := range saved.Documents {
		doc := &Document{Tab: client.TabID(one.Tab), Token: one.Token, Frame: Frame{ID: one.Frame}, refs: r}
		for _, run := range one.Runs {
			doc.runs = append(doc.runs, refRun{node: run[0], ref: run[1], count: run[2]})
			doc.nodes += run[2]
		}
		byToken[one.Token] = doc
	}
	for _, one := range saved.Documents {
		doc := byToken[one.Token]
		if owner := byToken[one.Owner]; owner != nil {
			doc.Frame.Owner = &Handle{Doc: owner, Node: one.OwnerNode}
		} else if one.Owner != "" {
			continue // without its frame's place, input would land elsewhere
		}
		r.docs = append(r.docs, doc)
	}
	return r
}
