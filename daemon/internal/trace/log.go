package trace

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/url"
	"slices"

	"bsk/client"
	"bsk/daemon/internal/policy"
	"bsk/internal/command"
)

// maxLogBytes is how many bytes of steps are kept for `session save`, so that a trace fits in one request.
//
//bsk:limit kept
const maxLogBytes = 4 << 20

// Log holds, in memory, what an agent has done in a session. Only the command whose turn it is may use it.
type Log struct {
	entries []packed
	size    int
	// lost says why earlier entries are missing.
	lost string
}

// entry is a step, with what decides whether it belongs to the task.
type entry struct {
	client.TraceStep
	circumstances
}

// packed is an entry with its step in JSON, which is smaller than a struct whose fields are mostly empty.
type packed struct {
	circumstances
	step []byte
}

func (e entry) pack() packed {
	step, err := json.Marshal(e.TraceStep)
	if err != nil {
		return entry{unkept(err), e.circumstances}.pack()
	}
	return packed{e.circumstances, step}
}

func (p packed) unpack() entry {
	e := entry{circumstances: p.circumstances}
	if err := json.Unmarshal(p.step, &e.TraceStep); err != nil {
		e.TraceStep = unkept(err)
	}
	return e
}

// unkept takes the place of a step of which only a part is left, so that a replay stops there.
func unkept(cause error) client.TraceStep {
	return client.TraceStep{Op: "gap", Cause: "a step could not be kept: " + cause.Error()}
}

func (p packed) size() int { return len(p.step) + len(p.from) }

type circumstances struct {
	tab  client.TabID
	from string
	ref  int
	// opened are the tabs that it opened.
	opened []client.TabID
	// leftOut says why it is no part of the task, and refused that this is because the site did not take it.
	leftOut string
	refused bool
	// wrote says that it sent a change, redirected that the answer led elsewhere, and deadEnd that it loaded an error page.
	wrote, redirected, deadEnd bool
	// held says that its field had a value already.
	held bool
	// incidental marks a page that was printed along with an action. It counts as a read only if the agent did nothing more there.
	incidental bool
}

// Lose notes that what came before is not known.
func (l *Log) Lose(why string) { l.lost = why }

// Add takes the next command.
func (l *Log) Add(d Done) {
	if d.Failure != nil && (!d.Spec.Mutates || d.Effect == client.EffectNone) || GaveUp(d.Result) {
		return
	}
	e := entry{d.step(), circumstances{tab: d.Tab, from: d.From, ref: d.Subject.Ref, held: d.Subject.Held}}
	if e.Op == "" {
		return
	}
	if created, creates := d.Result.(*client.CreatedTab); creates {
		e.tab, d.To = created.TabID, created.URL
	}
	if e.judge(d); e.refused && e.Op == "dialog" && len(l.entries) > 0 {
		l.entries[len(l.entries)-1].leftOut = e.leftOut // it opened the dialog
	}
	l.append(e)
	if d.Failure == nil && (d.Observed || d.Spec == command.Open.Spec) {
		l.append(entry{client.TraceStep{Op: command.Observe.Name}, circumstances{tab: e.tab, from: d.To, incidental: true}})
	}
}

func (l *Log) append(e entry) {
	if last := len(l.entries) - 1; last >= 0 && IsRead(e.TraceStep) && !has(e.TraceStep, "cursor", "next") {
		if before := l.entries[last].unpack(); before.tab == e.tab && before.Op == e.Op && bytes.Equal(before.Params, e.Params) {
			before.Outcome, before.incidental = e.Outcome, false // it looked again
			e, l.size, l.entries = before, l.size-l.entries[last].size(), l.entries[:last]
		}
	}
	added := e.pack()
	l.entries, l.size = append(l.entries, added), l.size+added.size()
	for len(l.entries) >= MaxSteps || l.size > maxLogBytes {
		l.size, l.entries[0] = l.size-l.entries[0].size(), packed{}
		l.entries, l.lost = l.entries[1:], "the session's first steps were too many to keep"
	}
}

// judge notes what a step caused, and what a replay of it will need.
func (e *entry) judge(d Done) {
	page, effects := d.From, EffectsOf(d.Result)
	if e.Target != nil && policy.IsOnSite(e.Target.Origin) {
		page = e.Target.Origin
	}
	if e.Op == "navigate" {
		page, effects = "", slices.DeleteFunc(slices.Clone(effects), IsWrite) // what a page sends as it loads is its own affair
	}
	e.Reads = addOrigins(nil, page, e.To, d.To)
	refusal := ""
	for _, effect := range effects {
		switch own := concerns(page, effect); {
		case effect.Kind == client.EffectNewTab:
			e.opened = append(e.opened, effect.TabID)
		case own && Rejected(effect):
			refusal = cmp.Or(refusal, effect.Text)
		case own:
			e.wrote, e.Writes = true, addOrigins(e.Writes, page, effect.URL)
			e.redirected = e.redirected || effect.Status/100 == 3
		}
		if IsWrite(effect) && Rejected(effect) {
			e.Tolerates = append(e.Tolerates, Endpoint(effect))
		}
		e.deadEnd = e.deadEnd || e.Op == "navigate" && effect.Status >= 400 && effect.Kind == client.EffectNote
	}
	if e.Op == "evaluate" || e.Op != "navigate" && d.Spec.Mutates && d.MayWrite {
		e.Writes = addOrigins(e.Writes, page)
	}
	script, evaluates := d.Result.(*client.EvaluateResult)
	switch {
	case d.Failure != nil:
		e.judgeFailure(d)
	case evaluates && !script.OK:
		e.leftOut = "it threw an exception"
	case IsRead(e.TraceStep) && e.Target != nil:
		e.leftOut = "its target has no lasting name"
	case refusal == "" || e.wrote || IsRead(e.TraceStep):
	case e.submits() || e.Op == "drag":
		e.refuse(refusal)
	}
}

// submits reports whether a step is one that may send a form.
func (e *entry) submits() bool {
	return e.Op == "click" || e.Op == "press" || e.Op == "dialog" || has(e.TraceStep, "submit")
}

func (e *entry) refuse(why string) {
	if e.refused, e.wrote = true, false; has(e.TraceStep, "submit") { // the text stays in its field
		e.Params, e.Tolerates = with(e.Params, "submit", nil), nil
	} else {
		e.leftOut = why
	}
}

// judgeFailure is for an action that failed though its input was sent.
func (e *entry) judgeFailure(d Done) {
	switch failure := d.Failure; {
	case failure.Code == client.DialogPending:
	case d.Effect == client.EffectUnknown || failure.Code == client.Timeout || failure.Code == client.Cancelled:
		if e.Op == "navigate" { // the agent has gone on from there, or gone again
			e.deadEnd = true
			return
		}
		e.Op, e.Cause = "gap", "it is not known whether this worked: "+e.String()
		e.Value, e.Params = nil, nil
	case d.Spec == command.Download.Spec:
		e.refused, e.leftOut = true, "it yielded no file"
	default:
		e.refused, e.leftOut = true, "it failed: "+cmp.Or(failure.Reason(), string(failure.Code))
	}
}

func addOrigins(origins []string, addresses ...string) []string {
	for _, address := range addresses {
		if parsed, err := url.Parse(address); err == nil && policy.IsOnSite(address) && parsed.Host != "" {
			if origin := parsed.Scheme + "://" + parsed.Host; !slices.Contains(origins, origin) {
				origins = append(origins, origin)
			}
		}
	}
	return origins
}
