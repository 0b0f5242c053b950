package read

import (
	"context"
	"slices"

	"bsk/client"
	"bsk/daemon/internal/outline"
	"bsk/daemon/internal/tab"
	"bsk/extension/protocol"
)

// IsMarkdown reports whether a view asks for the main content in place of the outline.
func IsMarkdown(view client.View) bool { return view.Format == "markdown" }

// markdown returns the first part of the main content. It shows no refs, so it is no base for a later --diff.
func (r *Reader) markdown(ctx context.Context, p client.ObserveParams) (none client.Observation, _ error) {
	if p.Interactive || p.Diff || p.MaxDepth > 0 || p.ProbeHover {
		return none, client.Errorf(
			client.InvalidParams,
			"--format markdown does not go with --interactive, --diff, --max-depth or --probe-hover",
		)
	}
	var article outline.Article
	err := r.OnTarget(ctx, p.Target, func(root *Spot) (err error) {
		frame, locator := root.split()
		framesLeft := maxFrames
		article, err = r.readProse(ctx, frame, protocol.ProseArgs{Root: locator, Hidden: p.Hidden, MaxElements: MaxElements}, &framesLeft)
		return err
	})
	if err != nil {
		return none, err
	}
	if !p.Hidden {
		article.Warnings = append(article.Warnings, hiddenWarning(article.Page)...)
	}
	r.cursor = &cursor{text: outline.RenderMarkdown(article, *p.MaxTokens), document: article.Document}
	result := r.nextPart("", *p.MaxTokens)
	result.Truncated = result.Truncated || article.IsPartial()
	return result, nil
}

// readProse reads a frame's content, with that of its own frames in their places.
func (r *Reader) readProse(ctx context.Context, frame tab.Frame, args protocol.ProseArgs, framesLeft *int) (none outline.Article, _ error) {
	prose, doc, err := tab.Run(ctx, r.tab, frame, protocol.ReadProse, args)
	if err != nil {
		return none, err
	}
	article := outline.Article{Page: outline.Page{Outline: prose.Outline, Document: doc.Token}, OnlyMain: prose.OnlyMain}
	article.Warnings = shortfalls(prose.Outline)
	if article.Loading {
		article.Warnings = append(article.Warnings, "the page is still loading")
	}
	for i, excerpt := range article.Excerpts {
		article.Excerpts[i].Of = doc.Published(excerpt.Of)
	}
	args.Root = nil
	for _, block := range prose.Blocks {
		if block.Frame == 0 {
			article.Blocks = append(article.Blocks, block)
			continue
		}
		inner, read := r.readFramesProse(ctx, tab.Handle{Doc: doc, Node: block.Frame}, args, framesLeft)
		if !read {
			inner.Warnings, inner.Cut = []string{"a frame was not read; `bsk observe` names it"}, true
		}
		for _, nested := range inner.Blocks {
			nested.Lead, nested.Indent = block.Lead+nested.Lead, block.Indent+nested.Indent
			article.Blocks, block.Lead = append(article.Blocks, nested), block.Indent
		}
		article.Hidden, article.Cut = article.Hidden+inner.Hidden, article.Cut || inner.Cut
		article.Excerpts = append(article.Excerpts, inner.Excerpts...)
		article.Warnings = slices.Compact(append(article.Warnings, inner.Warnings...))
	}
	return article, context.Cause(ctx)
}

func (r *Reader) readFramesProse(
	ctx context.Context,
	owner tab.Handle,
	args protocol.ProseArgs,
	framesLeft *int,
) (_ outline.Article, read bool) {
	if *framesLeft--; *framesLeft < 0 {
		return outline.Article{}, false
	}
	ctx, cancel := context.WithTimeout(ctx, frameTimeout)
	defer cancel()
	frame, err := r.tab.FrameIn(ctx, owner)
	if err != nil {
		return outline.Article{}, false
	}
	article, err := r.readProse(ctx, frame, args, framesLeft)
	return article, err == nil
}
