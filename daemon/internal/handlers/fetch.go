package handlers

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"bsk/client"
	"bsk/daemon/internal/act"
	"bsk/daemon/internal/outline"
	"bsk/daemon/internal/payload"
	"bsk/daemon/internal/pipeline"
	"bsk/extension/protocol"
	"bsk/internal/command"
	"bsk/internal/printable"
)

func fetch(ctx context.Context, call *pipeline.Call, p command.FetchParams) (none client.Fetched, _ error) {
	if err := payload.CheckPointer(p.Pointer); err != nil {
		return none, err
	}
	narrows := p.Pointer != "" || p.Keys != ""
	answer, err := call.Tab.Actor.Get(ctx, p.URL, p.Save && !narrows)
	if err != nil {
		return none, err
	}
	mime, _, _ := strings.Cut(answer.MIME, ";")
	result := client.Fetched{TabID: call.Tab.ID, URL: answer.URL, Redirected: answer.Redirected, Status: answer.Status, MIME: mime}
	text := call.Tab.Redactor().Body(mime, answer.Text, false)
	if err := failureOf(answer, "GET "+call.Tab.ShortURL(answer.URL, call.Tab.URL()), mime, text); err != nil {
		return none, err
	}
	if answer.Binary {
		content := base64.NewDecoder(base64.StdEncoding, strings.NewReader(answer.Data))
		size, err := io.Copy(call.Download, content)
		result.ByteSize = int(size)
		return result, err
	}

	if narrows {
		if text, err = narrow(text, p.Pointer, p.Keys); err != nil {
			return none, err
		}
	} else if strings.HasSuffix(mime, "json") && !strings.Contains(mime, "ndjson") && text != "" {
		if _, err := payload.Parse(text); err != nil {
			result.Warnings = append(result.Warnings, err.Error())
		}
	}
	result.ByteSize = len(text)
	if !p.Save {
		result.Text = outline.Within(text, *p.MaxTokens)
		result.Truncated = len(result.Text) < len(text)
		return result, nil
	}
	if answer.Charset != "" {
		result.Warnings = append(result.Warnings, "the text came in "+answer.Charset+", and was saved in UTF-8")
	}
	result.MaskedInFile = client.CountMasks(text)
	_, err = io.Copy(call.Download, strings.NewReader(text))
	return result, err
}

// narrow comes after masking, which needs the keys around a value.
func narrow(text, pointer, keys string) (string, error) {
	doc, err := payload.Parse(text)
	if err == nil {
		doc, err = payload.At(doc, pointer)
	}
	if names := splitList(keys); err == nil && len(names) > 0 {
		doc, err = payload.Pick(doc, names)
	}
	return string(doc), err
}

func splitList(list string) (names []string) {
	for name := range strings.SplitSeq(list, ",") {
		if name = strings.TrimSpace(name); name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// failureOf keeps an error page from being printed or saved as if it were the data.
func failureOf(answer act.Answer, request, mime, text string) error {
	failed := func(reason, format string, args ...any) *client.Error {
		return client.Errorf(client.CDPFailed, "%s %s", request, fmt.Sprintf(format, args...)).WithReason(reason)
	}
	switch {
	case answer.Status >= http.StatusMultipleChoices:
		outcome, hint := fmt.Sprint(answer.Status), "check the path; `bsk network` lists those that the page uses"
		if message := payload.Message(mime, text); message != "" {
			outcome += " " + printable.Quote(message)
		}
		if answer.Status == http.StatusUnauthorized || answer.Status == http.StatusForbidden {
			hint = "only cookies are sent; if the page adds a token of its own, read its answers after `bsk debug start`"
		}
		return failed("http_error", "answered %s", outcome).With("status", answer.Status).WithHint("%s", hint)
	case answer.Failure == protocol.FetchBroke:
		return failed("fetch_failed", "failed: %s", cmp.Or(answer.Error, "no answer")).WithHint("check that the site is up, then try again")
	case answer.Failure == protocol.FetchTooLarge:
		return failed("body_too_large", "has a body of over %d MiB", client.MaxFetch>>20).
			WithHint("ask the site for a page of it, or use `bsk download` on a link to it")
	case answer.Failure == protocol.FetchEndless:
		return failed("body_is_stream", "is a stream that does not end").WithHint("read what the page shows of it with `bsk observe`")
	case answer.Failure == protocol.FetchHoldsSecret:
		return failed(
			"body_holds_secret",
			"has a binary body with a secret in it, which cannot be masked",
		).WithHint("ask the person to save it")
	case answer.Binary && answer.Data == "":
		return failed("body_is_binary", "has a binary body (%s, %d bytes)", cmp.Or(mime, "no type"), answer.Size).
			WithHint("save it whole with --out FILE")
	}
	return nil
}
