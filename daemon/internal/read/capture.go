package read

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"bsk/daemon/internal/outline"
	"bsk/daemon/internal/tab"
	"bsk/extension/protocol"
)

const (
	// MaxElements is how many elements of one document an observation reads.
	//
	//bsk:limit page
	MaxElements = 100_000
	// ReceiptElements is how much of it is followed for a receipt.
	ReceiptElements = 500_000
	// maxFrameDepth is how deep frames may be nested.
	//
	//bsk:limit page
	maxFrameDepth = 8
	// maxFrames is how many frames of a page are read.
	//
	//bsk:limit page
	maxFrames    = 50
	frameTimeout = 3 * time.Second
	// frameTurn is added to that for each frame that is read with it, since they wait for one another.
	frameTurn = 100 * time.Millisecond
)

// Options choose what a capture holds.
type Options struct {
	Root        *Spot
	Hidden      bool
	MaxElements int
	// WholeValues shortens no field's value.
	WholeValues bool
	// Sources is for a page in which a target is looked for: see [Target.NeedsSources].
	Sources bool
	// Hover adds the controls that style sheets show under the pointer.
	Hover bool
	// URLs gives each link its address.
	URLs bool
	// Changes reads of a large document only what may have changed since it was last read.
	Changes bool
	// enough lets a long page stop once it has so many characters.
	enough int
	// frames counts those read so far, at all depths.
	frames *atomic.Int32
	// watches asks, once for all frames, which of them are still.
	watches func() []int
}

// Capturing is a capture of one frame, which may share a round trip with other calls.
type Capturing struct {
	Call    *tab.Call
	options Options
	outline protocol.Outline
	// kept says that the document is to remember itself, and base is what its answer may leave out.
	kept bool
	base edition
}

// NewCapture prepares the capture of a frame.
func (r *Reader) NewCapture(frame tab.Frame, options Options) *Capturing {
	c := &Capturing{options: options}
	args := protocol.CaptureArgs{
		Hidden:      options.Hidden,
		WholeValues: options.WholeValues,
		Sources:     options.Sources,
		Hover:       options.Hover,
		MaxElements: options.MaxElements,
		URLs:        options.URLs,
		Enough:      options.enough,
	}
	if options.Root != nil {
		frame, args.Root = options.Root.split()
	}
	if c.kept = options.Root == nil && !options.Hidden && !options.WholeValues && !options.Hover && !options.URLs; c.kept {
		args.Keep = protocol.KeepAnew
	}
	if c.kept && options.Changes && !options.Sources {
		c.base = r.editions.latest(frame.ID, r.tab.Redactor().Stamp())
		args.Keep, args.Since = protocol.KeepChanges, c.base.number
	}
	c.Call = tab.NewCall(frame, protocol.Capture, args, &c.outline)
	return c
}

// Capture reads the page, with its frames inline, for the agent or a command to choose refs from.
func (r *Reader) Capture(ctx context.Context, options Options) (outline.Page, error) {
	page, err := r.peek(ctx, options)
	if err == nil {
		r.tab.Refs.NoteShown(r.tab.ID)
	}
	return page, err
}

// peek is Capture for a page that nobody is shown.
func (r *Reader) peek(ctx context.Context, options Options) (outline.Page, error) {
	return r.captureFrame(ctx, tab.Frame{}, options, 0)
}

func (r *Reader) captureFrame(ctx context.Context, frame tab.Frame, options Options, depth int) (outline.Page, error) {
	c := r.NewCapture(frame, options)
	if err := r.tab.RunAll(ctx, c.Call); err != nil {
		return outline.Page{}, err
	}
	return r.assemble(ctx, c, depth)
}

// Complete returns the page of a capture, which it first makes unless another call has taken it along.
func (r *Reader) Complete(ctx context.Context, c *Capturing) (outline.Page, error) {
	if c.Call.Doc == nil && c.Call.Err() == nil {
		return r.peek(ctx, c.options)
	}
	return r.assemble(ctx, c, 0)
}

// assemble completes an answered capture: it gives out the refs, and reads the frames.
func (r *Reader) assemble(ctx context.Context, c *Capturing, depth int) (outline.Page, error) {
	if err := c.Call.Err(); err != nil {
		return outline.Page{}, err
	}
	page := outline.Page{Outline: c.outline, Document: c.Call.Doc.Token}
	if err := r.completeLines(c, &page); err != nil {
		return outline.Page{}, err
	}
	page.Warnings = shortfalls(c.outline)
	for i, excerpt := range page.Excerpts {
		page.Excerpts[i].Of = c.Call.Doc.Published(excerpt.Of)
	}
	if c.options.frames == nil {
		c.options.frames = new(atomic.Int32)
		c.options.watches = sync.OnceValue(func() []int { return r.tab.StillWatches(ctx) })
	}

	inner := make(map[int]*outline.Page)
	skipped := 0
	var reading sync.WaitGroup
	for i, line := range page.Lines {
		if line.Frame == 0 {
			continue
		}
		if depth == maxFrameDepth || c.options.frames.Add(1) > maxFrames {
			skipped++
			continue
		}
		inner[i] = new(outline.Page)
	}
	for i, content := range inner {
		line := page.Lines[i]
		reading.Go(func() {
			*content = r.readFrame(ctx, tab.Handle{Doc: c.Call.Doc, Node: line.Frame}, line, c.options, depth+1)
		})
	}
	reading.Wait()
	if skipped > 0 {
		page.Warnings = append(page.Warnings, fmt.Sprintf("%d frames were not read: there are too many, or they are nested too deep", skipped))
	}
	if len(inner) > 0 {
		splice(&page, inner)
	}
	return page, context.Cause(ctx)
}

// completeLines gives the new lines their refs, and puts those between them that have not changed.
func (r *Reader) completeLines(c *Capturing, page *outline.Page) (err error) {
	for _, line := range page.Lines {
		c.Call.Doc.Publish(line.Items)
	}
	if page.Lines, err = c.base.complete(c.outline); err != nil || !c.kept {
		return err
	}
	masks := r.tab.Redactor().Stamp()
	if len(page.Reused) > 0 {
		masks = c.base.masks
	}
	r.editions.keep(c.Call.Doc.Frame.ID, edition{page.Edition, page.Lines, masks})
	return nil
}

// shortfalls says what the page script could not read of a document.
func shortfalls(o protocol.Outline) (warnings []string) {
	if o.Cut {
		warnings = append(warnings, "the page is too large, and only its first part was read; use --selector for a later part")
	}
	if o.TooDeep {
		warnings = append(warnings, "some elements are nested too deep to read")
	}
	if o.Unreadable > 0 {
		warnings = append(warnings, fmt.Sprintf("%d forms could not be read", o.Unreadable))
	}
	return warnings
}

// readFrame returns a frame's content or, since one frame must not cost the whole page, a warning.
func (r *Reader) readFrame(ctx context.Context, owner tab.Handle, line protocol.Line, options Options, depth int) outline.Page {
	ctx, cancel := context.WithTimeout(ctx, frameTimeout+time.Duration(min(options.frames.Load(), maxFrames))*frameTurn)
	defer cancel()
	options.Root, options.enough = nil, 0
	page, err := r.framePage(ctx, owner, options, depth)
	switch {
	case err != nil:
		return outline.Page{Warnings: []string{"not read: " + outline.Brief(line) + ", which is loading or does not answer"}}
	case page.Loading:
		page.Warnings = append(page.Warnings, outline.Brief(line)+" is still loading")
	case page.LacksWorker:
		page.Warnings = append(
			page.Warnings,
			outline.Brief(line)+" is empty, and may need its site's service worker, which is off under site rules",
		)
	case page.Modal != nil:
		page.Warnings = append(page.Warnings, "a dialog covers the rest of "+outline.Brief(line))
	}
	return page
}

// splice puts each frame's lines under the line of its iframe element. An empty frame is dropped.
func splice(page *outline.Page, inner map[int]*outline.Page) {
	var lines []protocol.Line
	for i, line := range page.Lines {
		content := inner[i]
		if content == nil || len(content.Lines)+len(content.Warnings) > 0 {
			lines = append(lines, line)
		}
		if content == nil {
			continue
		}
		for _, nested := range content.Lines {
			nested.Depth += line.Depth + 1
			lines = append(lines, nested)
		}
		page.Hidden += content.Hidden
		page.Excerpts = append(page.Excerpts, content.Excerpts...)
		page.Cut = page.Cut || content.Cut
		page.Warnings = append(page.Warnings, content.Warnings...)
	}
	page.Lines = lines
}
