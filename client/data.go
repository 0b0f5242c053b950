package client

import (
	"context"
	"encoding/json"
	"io"
)

// ReadField is one thing to read of each element.
type ReadField struct {
	// Key names the value in the result.
	Key string `json:"key"`
	// Read is text (the exact textContent), value, checked, exists or attribute.
	Read string `json:"read"`
	// Selector chooses one element inside the item, in place of the item itself.
	Selector  string `json:"selector,omitempty"`
	Attribute string `json:"attribute,omitempty"`
}

// ReadParams are the parameters of [Session.Read].
type ReadParams struct {
	Target   Target      `json:"target,omitempty" help:"the element; a selector reads all that it matches"`
	Fields   []ReadField `json:"fields,omitempty" flag:"-" max:"32" help:"{key, read: text|value|checked|exists|attribute, selector?, attribute?}"`
	MaxNodes int         `json:"max_nodes,omitempty" min:"1" max:"1000" default:"100" help:"most elements to read"`
	MaxBytes int         `json:"max_bytes,omitempty" min:"1" max:"1048576" default:"262144" help:"most bytes of values"`
	Limit    Millis      `json:"read_limit_ms,omitempty" flag:"timeout-ms" max:"60000" default:"3000" help:"how long the page may take to answer"`
}

// Elements is the result of [Session.Read].
type Elements struct {
	TabID TabID     `json:"tab_id"`
	Items []Element `json:"items"`
	// Total is how many elements the target matches.
	Total     int  `json:"total"`
	Truncated bool `json:"truncated"`
	// Scope is always current_dom: nothing is scrolled or loaded.
	Scope    string   `json:"scope"`
	Warnings []string `json:"warnings,omitempty" mask:"line"`
	Report
}

// Element is what was read of one element.
type Element struct {
	Ref string `json:"ref"`
	// Values is an object with each field's key. What the element lacks is null.
	Values   json.RawMessage `json:"values" mask:"done"`
	Redacted bool            `json:"redacted"`
}

// Read returns texts, values, states and attributes of elements.
func (s Session) Read(ctx context.Context, p ReadParams) (Elements, error) {
	return run[Elements](ctx, s, Call{Command: "read", Params: p})
}

// MaxFetch is the most bytes that `fetch` takes.
//
//bsk:limit quota
const MaxFetch = 16 << 20

// FetchParams are the parameters of [Session.Fetch].
type FetchParams struct {
	URL       string `json:"url" arg:"PATH" required:"true" max:"8192"`
	Pointer   string `json:"pointer,omitempty" help:"only this part of JSON, as in /items/0"`
	Keys      string `json:"keys,omitempty" help:"only these keys of each JSON object, as in id,user.name"`
	MaxTokens *int   `json:"max_tokens,omitempty" min:"0" default:"5000" help:"budget for the text; 0 lifts it"`
	// Save is set by [Session.FetchTo].
	Save bool `json:"save,omitempty" flag:"-"`
}

// Fetched is a site's answer to a GET.
type Fetched struct {
	TabID TabID `json:"tab_id"`
	// URL is the address that answered, after any redirects.
	URL        string `json:"url"`
	Redirected bool   `json:"redirected,omitempty"`
	Status     int    `json:"status"`
	MIME       string `json:"mime,omitempty"`
	// Text is the body, unless that was saved. ByteSize counts all of it, also where Text is cut.
	Text      string   `json:"text,omitempty" mask:"done"`
	ByteSize  int      `json:"byte_size"`
	Truncated bool     `json:"truncated"`
	Warnings  []string `json:"warnings,omitempty" mask:"line"`
	// MaskedInFile counts the masks in a text that was saved.
	MaskedInFile int    `json:"masked_in_file,omitempty"`
	Path         string `json:"path,omitempty"` // set by the command line
	Masks
}

// Fetch sends a GET to the tab's own origin, with the person's sign-in, and returns the masked text.
func (s Session) Fetch(ctx context.Context, p FetchParams) (Fetched, error) {
	return run[Fetched](ctx, s, Call{Command: "fetch", Params: p})
}

// FetchTo is like [Session.Fetch], but writes the whole body to w. That may be binary.
func (s Session) FetchTo(ctx context.Context, p FetchParams, w io.Writer) (Fetched, error) {
	p.Save = true
	return run[Fetched](ctx, s, Call{Command: "fetch", Params: p, Receive: w})
}
