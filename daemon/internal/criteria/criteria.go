// Package criteria decides when a request for help is complete.
package criteria

import (
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"bsk/client"
	"bsk/extension/protocol"
)

const (
	// maxConditions is how many conditions the criteria of `request-help` may have. They are checked in the main document.
	//
	//bsk:limit quota
	maxConditions = 8
	// maxPattern is the most characters of `url_matches`, which is in RE2 syntax.
	//
	//bsk:limit quota
	maxPattern = 128
	maxStable  = 10 * time.Minute
)

// condition holds when all its tests do.
type condition []func(protocol.HelpProgress) bool

// Watch follows a page until the criteria have held for long enough.
type Watch struct {
	// Signs are what the browser must look for.
	Signs []protocol.Sign

	any, all []condition
	stable   time.Duration
	since    time.Time
}

func invalid(format string, args ...any) error {
	return client.Errorf(client.InvalidParams, "the completion criteria are not valid: "+format, args...).
		WithHint("see `bsk request-help --help`")
}

// Compile checks criteria. It returns nil if there are no conditions, which never complete.
func Compile(c *client.Criteria) (w *Watch, err error) {
	if c == nil || len(c.Any)+len(c.All) == 0 {
		return nil, nil
	}
	if len(c.Any)+len(c.All) > maxConditions {
		return nil, invalid("there may be %d conditions at most", maxConditions)
	}
	w = &Watch{stable: time.Second}
	if ms := c.StableForMS; ms != nil {
		if *ms < 0 || int64(*ms) > maxStable.Milliseconds() {
			return nil, invalid("stable_for_ms must be between 0 and %d", maxStable.Milliseconds())
		}
		w.stable = time.Duration(*ms) * time.Millisecond
	}
	if w.any, err = w.compileAll(c.Any); err == nil {
		w.all, err = w.compileAll(c.All)
	}
	return w, err
}

func (w *Watch) compileAll(written []client.Condition) (all []condition, _ error) {
	for _, c := range written {
		tests, err := w.compile(c)
		if err != nil {
			return nil, err
		}
		all = append(all, tests)
	}
	return all, nil
}

func (w *Watch) compile(c client.Condition) (condition, error) {
	if c == (client.Condition{}) {
		return nil, invalid("a condition is empty")
	}
	if utf8.RuneCountInString(c.URLMatches) > maxPattern {
		return nil, invalid("url_matches may have %d characters at most", maxPattern)
	}
	pattern, err := regexp.Compile(c.URLMatches)
	if err != nil {
		return nil, invalid("url_matches: %v", err)
	}
	tests := condition{func(p protocol.HelpProgress) bool {
		return strings.Contains(p.URL, c.URLContains) && pattern.MatchString(p.URL)
	}}
	want := func(sign protocol.Sign, there bool) {
		if i := len(w.Signs); sign != (protocol.Sign{}) {
			w.Signs = append(w.Signs, sign)
			tests = append(tests, func(p protocol.HelpProgress) bool { return p.Found[i] == there })
		}
	}
	want(protocol.Sign{Selector: c.SelectorExists}, true)
	want(protocol.Sign{Selector: c.SelectorMissing}, false)
	want(protocol.Sign{Text: c.TextExists}, true)
	want(protocol.Sign{Text: c.TextMissing}, false)
	return tests, nil
}

// Complete takes the page's state, and reports whether the wait is over. Nothing holds of a page
// that could not be looked at: everything is missing from one that is still loading.
func (w *Watch) Complete(page protocol.HelpProgress, now time.Time) bool {
	fails := func(c condition) bool {
		return slices.ContainsFunc(c, func(test func(protocol.HelpProgress) bool) bool { return !test(page) })
	}
	holds := func(c condition) bool { return !fails(c) }
	seen := page.URL != "" && len(page.Found) == len(w.Signs)
	if !seen || slices.ContainsFunc(w.all, fails) || len(w.any) > 0 && !slices.ContainsFunc(w.any, holds) {
		w.since = time.Time{}
		return false
	}
	if w.since.IsZero() {
		w.since = now
	}
	return now.Sub(w.since) >= w.stable
}
