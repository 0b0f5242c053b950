package handlers

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"bsk/client"
	"bsk/daemon/internal/link"
	"bsk/daemon/internal/payload"
	"bsk/daemon/internal/pipeline"
	"bsk/daemon/internal/redact"
	"bsk/extension/protocol"
	"bsk/internal/command"
	"bsk/internal/printable"
)

const (
	// maxBodyChars is how many characters of a captured body can be read.
	//
	//bsk:limit kept
	maxBodyChars = 64 << 10
	maxListedURL = 1000
	// envelopeSize is left, of a budget, for what stands around the requests or the text.
	envelopeSize = 512
)

func registerDebug(p *pipeline.Pipeline) {
	pipeline.Handle(
		p,
		command.DebugStart,
		func(ctx context.Context, call *pipeline.Call, p client.DebugStartParams) (client.Debugged, error) {
			if err := call.Gate.AuditCommand(); err != nil {
				return client.Debugged{}, err
			}
			captures, err := call.Tab.StartCapture(ctx, p.Name)
			return latestRun(call, captures), err
		},
	)
	pipeline.Handle(p, command.DebugStop, func(ctx context.Context, call *pipeline.Call, _ client.None) (client.Debugged, error) {
		captures, err := link.Ask(ctx, call.Session.Channel, protocol.CaptureStop, protocol.Empty{})
		return latestRun(call, captures), err
	})
	pipeline.Handle(p, command.DebugStatus, func(ctx context.Context, call *pipeline.Call, _ client.None) (client.Debugged, error) {
		captures, err := link.Ask(ctx, call.Session.Channel, protocol.CaptureList, protocol.CaptureRef{})
		return client.Debugged{SessionID: call.Session.ID(), Runs: append([]client.DebugRun{}, captures.Runs...)}, err
	})
	pipeline.Handle(p, command.DebugRequests, listCaptured)
	pipeline.Handle(p, command.DebugRequest, readCaptured)
}

func latestRun(call *pipeline.Call, captures protocol.Captures) client.Debugged {
	result := client.Debugged{SessionID: call.Session.ID()}
	if count := len(captures.Runs); count > 0 {
		result.Run = &captures.Runs[count-1]
	}
	return result
}

func roomIn(b client.DebugBudget) (int, error) {
	switch {
	case b.Budget <= 256:
		return b.Budget<<10 - envelopeSize, nil
	case b.Budget < 4096:
		return 0, client.Errorf(client.InvalidParams, "--budget must be 4096 to 262144 bytes, or 4 to 256 KiB")
	default:
		return b.Budget - envelopeSize, nil
	}
}

func sizeOf(value any) int {
	encoded, _ := json.Marshal(value)
	return len(encoded)
}

func listCaptured(ctx context.Context, call *pipeline.Call, p client.DebugRequestsParams) (none client.Debugged, _ error) {
	room, err := roomIn(p.DebugBudget)
	if err != nil {
		return none, err
	}
	fields := splitList(p.Fields)
	if i := slices.IndexFunc(fields, func(name string) bool { return !slices.Contains(listedFields, name) }); i >= 0 {
		return none, client.Errorf(client.InvalidParams, "a listed request has no field %s", printable.Quote(fields[i])).
			WithHint("choose from %s", strings.Join(listedFields, ","))
	}
	captures, err := link.Ask(ctx, call.Session.Channel, protocol.CaptureList, protocol.CaptureRef{ID: p.RunID})
	if err != nil {
		return none, err
	}
	run := latestRun(call, captures).Run
	if run == nil {
		return none, client.Errorf(client.NotFound, "the session has no capture").
			WithReason("capture_not_found").WithHint("run `bsk debug start`, then repeat the action")
	}
	if i := slices.IndexFunc(captures.Runs, func(r client.DebugRun) bool { return r.ID == p.RunID }); i >= 0 {
		run = &captures.Runs[i]
	}
	result := client.Debugged{SessionID: call.Session.ID(), Requests: []client.DebugRequest{}, NextSince: p.Since}
	if run.Dropped > p.Since {
		result.Warnings = append(result.Warnings, fmt.Sprintf("the first %d requests have made room for later ones", run.Dropped))
	}
	if run.Gaps {
		result.Warnings = append(result.Warnings, "requests may be missing, from while the debugger was away or the page flooded it")
	}
	redactor := call.Gate.Redactor().Remembering(&call.Session.Masked)
	for _, r := range captures.Requests {
		if r.URL = redactor.Text(r.URL); r.Sequence <= p.Since { // first, so that --url cannot test a guess
			continue
		}
		if isWanted(r, p) {
			r.URL = printable.Clip(r.URL, maxListedURL)
			shown := withOnly(r, fields)
			if room -= sizeOf(shown) + 1; len(result.Requests) == p.Limit || room < 0 && len(result.Requests) > 0 {
				result.Truncated = true
				break
			}
			result.Requests = append(result.Requests, shown)
		}
		result.NextSince = r.Sequence
	}
	return result, nil
}

func isWanted(r client.DebugRequest, p client.DebugRequestsParams) bool {
	is := func(value, wanted string) bool { return wanted == "" || strings.EqualFold(value, wanted) }
	kind := "resource"
	if slices.Contains([]string{"Document", "XHR", "Fetch", "Ping", "EventSource"}, r.ResourceType) {
		kind = "business"
	}
	return strings.Contains(r.URL, p.URL) && is(r.Method, p.Method) && is(r.ResourceType, p.ResourceType) && is(r.State, p.State) &&
		(p.Status == 0 || r.Status == p.Status) && (p.Kind == "all" || p.Kind == kind)
}

var listedFields = strings.Fields(
	"id run_id sequence started_at method url state status mime_type resource_type duration_ms transfer_bytes error",
)

func withOnly(r client.DebugRequest, fields []string) client.DebugRequest {
	if len(fields) == 0 {
		return r
	}
	kept := client.DebugRequest{ID: r.ID}
	var all map[string]json.RawMessage
	encoded, _ := json.Marshal(r)
	_ = json.Unmarshal(encoded, &all)
	for name := range all {
		if !slices.Contains(fields, name) {
			delete(all, name)
		}
	}
	encoded, _ = json.Marshal(all)
	_ = json.Unmarshal(encoded, &kept)
	return kept
}

func readCaptured(ctx context.Context, call *pipeline.Call, p client.DebugRequestParams) (none client.Debugged, _ error) {
	room, err := roomIn(p.DebugBudget)
	if err == nil {
		err = checkCapturedPart(p)
	}
	if err != nil {
		return none, err
	}
	captured, err := call.Tab.Captured(ctx, p.ID, p.Part)
	if err != nil {
		return none, err
	}
	r, redactor := &captured.Request, call.Tab.Redactor()
	if p.Part != "metadata" && p.Part != "timing" {
		if err := call.Gate.AdmitDownload(ctx, r.URL); err != nil {
			return none, err
		}
	}
	result := client.Debugged{SessionID: call.Session.ID(), Request: r}
	r.URL = printable.Clip(redactor.Text(r.URL), room/4)
	for _, headers := range []map[string]string{r.RequestHeaders, r.ResponseHeaders} {
		for name, value := range headers {
			masked := redactor.Field(name, value)
			headers[name] = printable.Clip(masked, max(room/4/len(headers), 16))
			result.Truncated = result.Truncated || headers[name] != masked
		}
	}
	if body := map[string]*client.DebugBody{"request": r.RequestBody, "response": r.ResponseBody}[p.Part]; body != nil && body.Text != "" {
		text := body.Text
		body.Text = ""
		if err := showBody(body, text, captured.MIME, redactor, p, room-sizeOf(r)); err != nil {
			return none, err
		}
		result.NextOffset, result.Truncated = body.NextOffset, body.NextOffset > 0 || body.State == "truncated"
	} else if body != nil && p.Pointer != "" {
		return none, client.Errorf(client.NotFound, "there is no JSON for --pointer: the body is %s", body.State).
			WithReason("body_not_json").WithHint("ask without --pointer for the reason")
	}
	return result, nil
}

func checkCapturedPart(p client.DebugRequestParams) error {
	if valid, _ := regexp.MatchString(`^d\d+:n\d+$`, p.ID); !valid {
		return client.Errorf(client.InvalidParams, "%s is not the id of a request", printable.Quote(p.ID)).
			WithHint("an id looks like d1:n2; see `bsk debug requests`")
	}
	if p.Part != "request" && p.Part != "response" && (p.Pointer != "" || p.Offset > 0) {
		return client.Errorf(client.InvalidParams, "--pointer and --offset are for a body").WithHint("add --part request or --part response")
	}
	return payload.CheckPointer(p.Pointer)
}

// showBody masks a text whole, and puts into body the stretch of it that was asked for.
func showBody(body *client.DebugBody, text, mime string, r redact.Redactor, p client.DebugRequestParams, room int) (err error) {
	text = r.Body(mime, text, body.State == "truncated")
	if body.State == "truncated" || utf8.RuneCountInString(text) > maxBodyChars {
		body.State, body.Reason = "truncated", "only its first 64 Ki characters are kept"
		if p.Pointer != "" {
			return client.Errorf(client.InvalidParams, "--pointer needs the whole JSON, and %s", body.Reason).
				WithReason("body_too_large").WithHint("read it with --offset or, for a GET, use `bsk fetch --pointer`")
		}
	}
	if p.Pointer != "" {
		if text, err = narrow(text, p.Pointer, ""); err != nil {
			return err
		}
	}
	chars := []rune(text)
	chars = chars[:min(len(chars), maxBodyChars)]
	if p.Offset > len(chars) {
		return client.Errorf(client.InvalidParams, "--offset is past the body's %d characters", len(chars))
	}
	count := min(p.MaxChars, len(chars)-p.Offset)
	for count > 1 && sizeOf(string(chars[p.Offset:p.Offset+count])) > room {
		count = count * 3 / 4
	}
	body.Text, body.Chars, body.Offset = string(chars[p.Offset:p.Offset+count]), len(chars), p.Offset
	body.Redacted = client.CountMasks(text) > 0
	if p.Offset+count < len(chars) {
		body.NextOffset = p.Offset + count
	}
	return nil
}
