package read

import (
	"context"
	"slices"
	"sync"

	"bsk/daemon/internal/outline"
	"bsk/daemon/internal/tab"
)

// stillFrames holds the last capture of each frame that will tell of its next change, so that an action pays
// only for the frames that it stirs.
type stillFrames struct {
	mu    sync.Mutex
	pages map[frameOwner]stillFrame
}

// frameOwner is an iframe element.
type frameOwner struct {
	document string
	node     int
}

type stillFrame struct {
	page outline.Page
	// masks is the stamp of the redactor that it has passed.
	masks string
}

func (s *stillFrames) get(key frameOwner) stillFrame {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.pages[key]
}

func (s *stillFrames) keep(key frameOwner, frame stillFrame) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if delete(s.pages, key); frame.page.Watch == 0 {
		return
	}
	if s.pages == nil || len(s.pages) == 4*maxFrames {
		s.pages = map[frameOwner]stillFrame{}
	}
	s.pages[key] = frame
}

// framePage returns the content of the frame inside an iframe element.
func (r *Reader) framePage(ctx context.Context, element tab.Handle, options Options, depth int) (outline.Page, error) {
	key, masks := frameOwner{element.Doc.Token, element.Node}, r.tab.Redactor().Stamp()
	kept := r.stillFrames.get(key)
	if options.Changes && !options.Sources && kept.page.Watch != 0 && kept.masks == masks &&
		slices.Contains(options.watches(), kept.page.Watch) {
		return kept.page, nil
	}
	frame, err := r.tab.FrameIn(ctx, element)
	if err != nil {
		return outline.Page{}, err
	}
	page, err := r.captureFrame(ctx, frame, options, depth)
	if !options.Sources {
		r.stillFrames.keep(key, stillFrame{page, masks})
	}
	return page, err
}
