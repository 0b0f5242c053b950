package command

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"bsk/client"
)

func TestEveryCommandIsWellDescribed(t *testing.T) {
	names := map[string]bool{}
	for _, spec := range All() {
		for _, name := range append([]string{spec.Name}, spec.Aliases...) {
			if names[name] {
				t.Errorf("%s is declared twice", name)
			}
			names[name] = true
		}
		if spec.Summary == "" || spec.Access == 0 || spec.Group == "" || !spec.Hidden && !strings.HasPrefix(spec.Example, spec.Name) {
			t.Errorf("%s lacks a summary, an access, a group or an example of its own", spec.Name)
		}
		flags := map[string]bool{}
		for _, p := range Params(spec.NewParams()) {
			if p.Flag() != "" && flags[p.Flag()] {
				t.Errorf("%s has --%s twice", spec.Name, p.Flag())
			}
			flags[p.Flag()] = true
			if p.String() == "" {
				continue
			}
			if err := p.Set(p.String()); err != nil {
				t.Errorf("%s: the default of %s %v", spec.Name, p.Name, err)
			}
		}
	}
}

func TestDurations(t *testing.T) {
	var p struct {
		Tool   client.Millis
		Daemon time.Duration
	}
	tool, daemon := Params(&p)[0], Params(&p)[1]
	for text, want := range map[string]client.Millis{"250": 250, "250ms": 250, "2s": 2000, "1m": 60_000} {
		if err := tool.Set(text); err != nil || p.Tool != want {
			t.Errorf("tool duration %q: got %d, %v", text, p.Tool, err)
		}
	}
	for text, want := range map[string]time.Duration{"90": 90 * time.Second, "5ms": 5 * time.Millisecond, "2h": 2 * time.Hour, "1d": 24 * time.Hour, "0": 0} {
		if err := daemon.Set(text); err != nil || p.Daemon != want {
			t.Errorf("daemon duration %q: got %s, %v", text, p.Daemon, err)
		}
		if err := daemon.Set(FormatDuration(want)); err != nil || p.Daemon != want {
			t.Errorf("%s does not survive being written as %q", want, FormatDuration(want))
		}
	}
	for _, text := range []string{"", "0", "0s", "-1", "1.5s", "1h", "s", "1 s", "1sm", "99999999999m"} {
		if tool.Set(text) == nil {
			t.Errorf("tool duration %q was taken", text)
		}
	}
	if daemon.Set("2000000000d") == nil {
		t.Error("a duration that overflows was taken")
	}
}

func TestAGrantLastsForASpanWithAUnit(t *testing.T) {
	for text, want := range map[string]time.Duration{"30m": 30 * time.Minute, "1h": time.Hour, "90d": 90 * 24 * time.Hour, "3600": 0, "0s": 0} {
		var params GrantParams
		all := Params(&params)
		if err := all[len(all)-1].Set(text); (err != nil) != (want == 0) || params.ForMS.Duration() != want {
			t.Errorf("--for %s: got %v and %v, want %v", text, params.ForMS.Duration(), err, want)
		}
	}
}

func TestNormalizeFillsDefaultsButKeepsAnExplicitZero(t *testing.T) {
	unset, lifted := client.ObserveParams{}, client.ObserveParams{MaxTokens: new(0)}
	for params, want := range map[*client.ObserveParams]int{&unset: 5000, &lifted: 0} {
		if err := Normalize(params); err != nil || *params.MaxTokens != want {
			t.Errorf("got %d, %v; want %d", *params.MaxTokens, err, want)
		}
	}
	navigate := client.NavigateParams{URL: "a"}
	if err := Normalize(&navigate); err != nil || navigate.WaitUntil != "load" {
		t.Errorf("got %q, %v", navigate.WaitUntil, err)
	}
	for want, params := range map[string]any{
		"TARGET is required":                          &client.ClickParams{},
		"--button must be one of left, middle, right": &client.ClickParams{Target: "a", Button: "back"},
		"--value is required":                         &client.SelectParams{Target: "a", Values: []string{}},
	} {
		if err := Normalize(params); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestPageTextCannotActOnATerminal(t *testing.T) {
	const hostile = "a\x1b[2J\rb\u202e\nc"
	var stdout bytes.Buffer
	out := &Printer{Stdout: &stdout, Stderr: &stdout, Terminal: true}
	out.Line("%s", hostile)
	out.Table([][]any{{hostile, "x"}})
	out.Problem("%s", hostile)
	if got := stdout.String(); strings.Count(got, "\n") != 3 {
		t.Errorf("a line was broken: %q", got)
	}
	out.Text(hostile)
	out.Raw(hostile)
	if strings.ContainsAny(stdout.String(), "\x1b\r\u202e") {
		t.Errorf("a control character got through: %q", stdout.String())
	}

	stdout.Reset()
	out.Terminal = false
	if out.Raw(hostile); stdout.String() != hostile+"\n" {
		t.Errorf("a script did not get the value as it is: %q", stdout.String())
	}
}
