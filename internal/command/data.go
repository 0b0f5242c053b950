package command

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"bsk/client"
)

// FieldsExample shows how the fields of Read are written.
const FieldsExample = `"[{'key':'title','read':'text'},{'key':'url','selector':'a','read':'attribute','attribute':'href'}]"`

// ReadParams add the fields as the command line takes them.
type ReadParams struct {
	client.ReadParams
	FieldsJSON string `json:"-" flag:"fields-json" help:"what to read of each element, as a JSON list; default: its text"`
}

// Read returns fields of elements.
var Read = define(Spec{
	Name: "read", Group: Reading, Access: ReadTab, Timeout: 30 * time.Second,
	Summary: "Print texts, values and attributes of elements as JSON",
	Detail: `Each of up to 32 fields has a "key" and a "read": text (the exact textContent), value, checked, exists or attribute, ` +
		`which needs an "attribute". A "selector" chooses one element inside each match. What is missing is null.`,
	Example: "read --selector li --fields-json " + FieldsExample,
}, func(out *Printer, _ ReadParams, r client.Elements) {
	r.Report = client.Report{}
	out.compactJSON(r, `{"ref":`)
}).Runs(func(ctx context.Context, env *Env, p ReadParams) (none client.Elements, _ error) {
	if p.FieldsJSON != "" {
		decoder := json.NewDecoder(strings.NewReader(strictJSON(strings.TrimPrefix(p.FieldsJSON, "\ufeff"))))
		decoder.DisallowUnknownFields()
		err := decoder.Decode(&p.Fields)
		if _, end := decoder.Token(); err == nil && (len(p.Fields) == 0 || end != io.EOF) {
			err = fmt.Errorf("it is empty, or has more after its end")
		}
		if err != nil {
			return none, client.Errorf(client.InvalidParams, "--fields-json is not a JSON list of fields: %v", err).
				WithHint("write it as %s", FieldsExample)
		}
	}
	return env.Session.Read(ctx, p.ReadParams)
})

// compactJSON prints a value without indentation. Each item of its list that begins in a given way gets a line.
func (p *Printer) compactJSON(value any, itemStart string) {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it has come as JSON
	// In a string, the quotes would be escaped.
	p.Raw(strings.ReplaceAll(strings.TrimSpace(encoded.String()), "},"+itemStart, "},\n"+itemStart))
}

// FetchParams add the file to write.
type FetchParams struct {
	client.FetchParams
	Out string `json:"-" flag:"out" help:"write all of the body to this file; a text is masked there too"`
}

// Fetch gets a site's own data.
var Fetch = define(Spec{
	Name: "fetch", Group: Reading, Access: DriveTab, Timeout: time.Minute,
	Summary: "GET a path of the tab's origin, signed in, and print its JSON or text",
	Detail: "It follows redirects only within that origin. An address that carries a nonce, or the word for an irreversible " +
		"action, counts as a write. A status of 400 or more is an error, with the server's message.",
	Example: "fetch /report",
}, printFetched).Runs(func(ctx context.Context, env *Env, p FetchParams) (client.Fetched, error) {
	if p.Out == "" {
		return env.Session.Fetch(ctx, p.FetchParams)
	}
	r, path, err := save(p.Out, true, func(w io.Writer) (client.Fetched, error) { return env.Session.FetchTo(ctx, p.FetchParams, w) })
	r.Path = path
	return r, err
})

func printFetched(out *Printer, _ FetchParams, r client.Fetched) {
	switch {
	case r.Path != "" && r.MaskedInFile > 0:
		out.Line("status=%d type=%s bytes=%d masked=%d path=%s", r.Status, r.MIME, r.ByteSize, r.MaskedInFile, r.Path)
	case r.Path != "":
		out.Line("status=%d type=%s bytes=%d path=%s", r.Status, r.MIME, r.ByteSize, r.Path)
	case r.ByteSize == 0:
		out.Note("note: status %d, with an empty body", r.Status)
	default:
		out.Raw(strings.TrimSuffix(r.Text, "\n"))
	}
	if r.Redirected {
		out.Problem("warning: redirected to %s", r.URL)
	}
	if r.Truncated {
		out.Problem(
			"warning: cut at %d of %d bytes; narrow JSON with --keys or --pointer, raise --max-tokens, or use --out",
			len(r.Text),
			r.ByteSize,
		)
	}
	for _, warning := range r.Warnings {
		out.Problem("warning: %s", warning)
	}
}
