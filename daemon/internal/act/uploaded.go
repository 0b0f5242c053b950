package act

import (
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"

	"bsk/client"
	"bsk/daemon/internal/tab"
	"bsk/extension/protocol"
	"bsk/internal/printable"
)

// Words never make a failure. Those of a refusal turn a success into a question, and those of a
// confirmation are all that a page may show for files that it only keeps.
var (
	refusal = regexp.MustCompile(`(?i)\b(not|cannot|unable|invalid|unsupported|error|failed|rejected|refused|denied|exceeds?|` +
		`too (large|big|small|many)|only|must)\b|n['’]t\b`)
	confirmation = regexp.MustCompile(`(?i)\b(attached|added|uploaded|imported|loaded|selected|chosen|received|[1-9]\d* files?)\b`)
	// control matches the line of a control in a receipt.
	control = regexp.MustCompile(`^\+ (@e\d+|img\b)`)
)

// uploaded is how the page has ended after it was given files.
type uploaded struct {
	names []string
	// page is the address of the document that was given them.
	page    string
	state   protocol.UploadState
	effects []client.Effect
	// unanswered says that the page is still sending something.
	unanswered bool
}

func isWrite(e client.Effect) bool {
	return e.Kind == client.EffectRequest && e.Method != http.MethodGet
}

// failure says why the files are known not to have been taken, or returns "".
func (u uploaded) failure() string {
	for _, e := range u.effects {
		if isWrite(e) && tab.Failed(e) && !u.mayBeTracker(e) {
			return "the page's request failed: " + e.Text
		}
	}
	if u.state.Invalid != "" {
		return "the page marks the field as not valid: " + printable.Quote(printable.Clip(u.state.Invalid, 200))
	}
	return ""
}

// mayBeTracker reports whether a request was posted to another site and got no answer, as under the person's blocker.
func (u uploaded) mayBeTracker(e client.Effect) bool {
	return e.Status == 0 && e.Method == http.MethodPost && !tab.SameSite(e.URL, u.page)
}

// doubt says why it cannot be told that the page has taken the files, or returns "".
func (u uploaded) doubt() string {
	var sent, shown, objected bool
	navigated := hasKind(u.effects, client.EffectNavigation)
	for _, e := range u.effects {
		named, text := u.withoutNames(e.Text)
		switch isControl := control.MatchString(e.Text); {
		case isWrite(e) && (tab.Failed(e) || e.Status == 0):
			return "a request that may have carried them got no answer"
		case isWrite(e) && (tab.SameSite(e.URL, u.page) || e.Method == http.MethodPut), e.Kind == client.EffectMessage:
			sent = true
		case e.Kind == client.EffectAlert || e.Kind == client.EffectDialog:
			objected = objected || refusal.MatchString(text)
			shown = shown || confirmation.MatchString(text)
		case e.Kind == client.EffectAdded && !navigated:
			objected = objected || !isControl && refusal.MatchString(text) && !u.wasSent()
			shown = shown || named || isControl || confirmation.MatchString(text)
		}
	}
	switch {
	case u.unanswered:
		return "the page is still sending"
	case objected:
		return "the page shows what may be a refusal"
	case u.state.Held || sent || shown || u.state.Previews > 0:
		return ""
	default:
		return "no file input holds them, and nothing shows that the page took them"
	}
}

func (u uploaded) wasSent() bool {
	return slices.ContainsFunc(u.effects, func(e client.Effect) bool { return isWrite(e) && tab.SameSite(e.URL, u.page) })
}

// withoutNames reports whether a line names one of the files, and returns it without their names.
func (u uploaded) withoutNames(line string) (named bool, rest string) {
	const shortest, longest = 4, 40
	rest = line
	for _, name := range u.names {
		// A page may leave out the extension, and a line may be cut.
		stem := []rune(strings.TrimSuffix(name, path.Ext(name)))
		if rest = strings.ReplaceAll(rest, name, ""); len(stem) >= shortest {
			rest = strings.ReplaceAll(rest, string(stem[:min(len(stem), longest)]), "")
		}
	}
	return rest != line, rest
}
