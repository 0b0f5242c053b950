package read

import (
	"context"
	"errors"
	"strings"

	"bsk/client"
	"bsk/daemon/internal/outline"
	"bsk/daemon/internal/tab"
	"bsk/extension/protocol"
)

// unsearchedKey holds, in the data of an error, the parts of a page in which a target was not looked for.
const unsearchedKey = "unsearched"

// excerpts says what has only a part of its content in an element, or else in a frame's document.
func (r *Reader) excerpts(ctx context.Context, frame tab.Frame, root *protocol.Locator) ([]string, error) {
	if root == nil {
		root = new(protocol.Locator)
	}
	excerpts, _, err := tab.Run(ctx, r.tab, frame, protocol.Excerpts, *root)
	return outline.Excerpts(excerpts), err
}

// unsearched returns where an element that was not found, with this error, may still be.
func (r *Reader) unsearched(ctx context.Context, err error) []string {
	if failure, isByName := errors.AsType[*client.Error](err); isByName {
		gaps, _ := failure.Data[unsearchedKey].([]string)
		return gaps
	}
	gaps, _ := r.excerpts(ctx, tab.Frame{}, nil) // the miss is the answer, whether or not this can be added
	return gaps
}

func withUnsearched(err *client.Error, gaps []string) *client.Error {
	if len(gaps) == 0 {
		return err
	}
	err.Message += ", but only a part of the page was searched (" + strings.Join(gaps, "; ") + ")"
	return err.With(unsearchedKey, gaps)
}
