package command

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"

	"bsk/client"
)

// BundleParams say where a trace is saved.
type BundleParams struct {
	Output    string `json:"-" flag:"output" default:"trace" help:"the directory for trace.json and states/"`
	Overwrite bool   `json:"-" flag:"overwrite" help:"replace a trace that is there"`
}

// RecordParams add what the caller's process does around a recording.
type RecordParams struct {
	client.RecordParams
	URL     string `json:"-" flag:"url" help:"the page to begin on; default: https://example.com/, or the page of --tab-id or --session"`
	Browser string `json:"-" flag:"browser" help:"the browser's id or exact label, when several are connected"`
	BundleParams
}

// SavedTrace is a recording and, once the command line has saved it, where it is.
type SavedTrace struct {
	client.Recording
	Output       string `json:"output,omitempty"`
	TraceJSON    string `json:"trace_json,omitempty"`
	TraceVersion int    `json:"trace_version,omitempty"`
	StatesDir    string `json:"states_dir,omitempty"`
}

// RecordStart records a person.
var RecordStart = define(Spec{
	Name: "record start", Group: Recording, Access: DriveTab, OneLineJSON: true,
	Summary: "Let the person show a task, and save it as a trace",
	Detail: "Opens a session of its own, unless it is given one, and returns when the person finishes, at Ctrl-C or at " +
		"`bsk record stop`. --tab-id borrows one of the person's tabs. Secrets are masked.",
	Example: `record start --url https://example.com/ --purpose "Renew a book" --output renew`,
}, printSaved[RecordParams]).Runs(record)

// RecordStop ends a recording.
var RecordStop = define(Spec{
	Name: "record stop", Group: Recording, Access: Daemon, QuotesPages: true, OneLineJSON: true,
	Summary: "End your recording from another terminal, or save your last one again", Example: "record stop --output renew",
}, printSaved[BundleParams]).Runs(func(ctx context.Context, env *Env, p BundleParams) (SavedTrace, error) {
	if err := checkBundlePath(p.Output); err != nil {
		return SavedTrace{}, err
	}
	recording, err := env.Client.StopRecording(ctx)
	if err != nil {
		return SavedTrace{}, err
	}
	return saveBundle(p, recording)
})

func printSaved[P any](out *Printer, _ P, r SavedTrace) {
	out.Line("saved %d steps to %s", len(r.Trace.Steps), r.Output)
	if r.Trace.StoppedBy == "interrupted" {
		out.Note("warning: the recording was cut short, so its last steps may be missing")
	}
	for _, step := range r.Trace.Steps {
		if step.Op == "gap" || (step.Op == "drag" || step.Op == "upload") && r.Trace.Version == client.TraceVersion ||
			step.Target != nil && step.Target.Unmatched || step.Drop != nil && step.Drop.Unmatched {
			out.Note("warning: step %d (%s) cannot be replayed", step.ID, step.Op)
		}
	}
}

func record(ctx context.Context, env *Env, p RecordParams) (none SavedTrace, _ error) {
	if err := prepareBundle(p.BundleParams); err != nil {
		return none, err
	}
	lasting, session := context.WithoutCancel(ctx), env.Session
	if session.Session == "" {
		info, err := startRecordingSession(ctx, env.Client, p.Browser)
		if err != nil {
			return none, err
		}
		defer func() { _, _ = env.Client.StopSession(lasting, client.StopSessionParams{ID: info.SessionID}) }() // it may have ended
		session.Session = info.SessionID
		if session.Tab == 0 {
			p.URL = cmp.Or(p.URL, "https://example.com/")
		} else if err := env.Client.Session(info.SessionID).Do(ctx, client.Call{Command: TabBorrow.Name, Params: client.TabParams{Tab: session.Tab}}, nil); err != nil {
			return none, err
		}
	}
	if p.URL != "" {
		if _, err := session.Navigate(ctx, client.NavigateParams{URL: p.URL}); err != nil {
			return none, err
		}
	}
	// Ctrl-C finishes a recording rather than losing it.
	waiting, abandon := context.WithCancel(lasting)
	defer abandon()
	defer context.AfterFunc(ctx, func() {
		_, _ = env.Client.StopRecording(lasting)
		time.AfterFunc(stopGrace, abandon) // in case the recording had not begun
	})()
	recording, err := session.Record(waiting, p.RecordParams)
	if err != nil {
		return none, err
	}
	return saveBundle(p.BundleParams, recording)
}

// stopGrace is how long a recording that was told to stop has to arrive.
const stopGrace = 10 * time.Second

// startRecordingSession puts the window in front, unless the browser allows no such thing.
func startRecordingSession(ctx context.Context, c *client.Client, browser string) (client.SessionInfo, error) {
	params := client.StartSessionParams{Browser: browser, Name: "Recording", Focus: true}
	info, err := c.StartSession(ctx, params)
	if err != nil && client.AsError(err).Code == client.Unsupported {
		params.Focus = false
		return c.StartSession(ctx, params)
	}
	return info, err
}

// ReplayParams add where the trace and its values come from.
type ReplayParams struct {
	Dir        string   `json:"-" arg:"DIR" required:"true" help:"a trace's directory, or its trace.json"`
	Set        []string `json:"-" flag:"set" help:"NAME=VALUE: another value for a step's variable; repeat for several"`
	SetEnv     []string `json:"-" flag:"set-env" help:"NAME=VARIABLE: the same from the environment, and never shown"`
	FromSecret []string `json:"-" flag:"from-secret" alias:"set-secret" help:"NAME=SECRET: a stored secret for a fill step's variable"`
	Paths      []string `json:"-" flag:"file" help:"NAME=PATH: a file for an upload step's variable; repeat for several"`
	client.ReplayParams
}

// Replay runs a trace.
var Replay = define(Spec{
	Name:    "replay",
	Group:   Recording,
	Access:  DriveTab,
	Batch:   true,
	Timeout: 10 * time.Minute,
	Summary: "Run a trace, and stop at the first step that does not match",
	Detail: "Asks for the trace's sites in one question. Finds each control by role, name, row and origin, and never guesses. Without a session it starts the implicit " +
		"one, and leaves it open: end it with `bsk close`.",
	Example: "replay renew --set title=Emma",
}, func(out *Printer, _ ReplayParams, r client.PlanResult) {
	printBatch(out, "replay", r)
	for _, step := range r.Remaining {
		out.Line("remaining: %d %s", step.ID, step)
	}
}).Runs(replay)

func replay(ctx context.Context, env *Env, p ReplayParams) (result client.PlanResult, err error) {
	if p.Trace, err = readTrace(env, p.Dir); err != nil {
		return result, err
	}
	if p.Values, p.Secrets, err = replayValues(p.Set, p.SetEnv); err != nil {
		return result, err
	}
	if p.FromSecrets, err = replaySecrets(p.FromSecret); err != nil {
		return result, err
	}
	if p.Files, err = replayFiles(p.Paths); err != nil {
		return result, err
	}
	result, err = env.Session.Replay(ctx, p.ReplayParams)
	if client.ReasonOf(err) == "session_not_found" && env.Session.Session == "" {
		result, err = replayInNewSession(ctx, env, p.ReplayParams)
	}
	if result.Stopped != nil {
		env.Out.Exit = result.Stopped.Error.Code.ExitCode()
	}
	return result, err
}

func replayInNewSession(ctx context.Context, env *Env, p client.ReplayParams) (client.PlanResult, error) {
	state, err := env.Client.With(client.Options{Scope: env.Session.Scope}).Open(ctx, client.OpenParams{URL: "about:blank"})
	if err != nil {
		return client.PlanResult{}, err
	}
	result, err := env.Session.Replay(ctx, p)
	if err != nil && client.AsError(err).Effect() == client.EffectNone { // there is nothing to look at
		_, _ = env.Client.StopSession(context.WithoutCancel(ctx), client.StopSessionParams{ID: state.SessionID})
	}
	return result, err
}

func replayFiles(pairs []string) (map[string][]client.ReplayFile, error) {
	files, room := map[string][]client.ReplayFile{}, int64(client.MaxReplayFiles)
	for _, pair := range pairs {
		name, path, _ := strings.Cut(pair, "=")
		if name == "" || path == "" {
			return nil, client.Errorf(client.InvalidParams, "--file takes NAME=PATH").WithReason(ReasonParse)
		}
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() {
			return nil, client.Errorf(client.Local, "%s is not a regular file", path).WithHint("check --file; nothing was run")
		}
		if room -= info.Size(); room < 0 {
			return nil, client.Errorf(client.InvalidParams, "a replay's files may have %d MiB in all", client.MaxReplayFiles>>20).
				WithReason("transfer_too_large").WithHint("nothing was run; send larger ones with `bsk upload`")
		}
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		files[name] = append(files[name], client.ReplayFile{Name: filepath.Base(path), Content: content})
	}
	return files, nil
}

func replaySecrets(pairs []string) (map[string]string, error) {
	secrets := map[string]string{}
	for _, pair := range pairs {
		name, secret, _ := strings.Cut(pair, "=")
		if name == "" || secret == "" || secrets[name] != "" {
			return nil, client.Errorf(client.InvalidParams, "--from-secret takes NAME=SECRET, once for each variable").WithReason(ReasonParse)
		}
		secrets[name] = secret
	}
	return secrets, nil
}

func replayValues(set, setEnv []string) (values, secrets map[string]string, _ error) {
	values, secrets = map[string]string{}, map[string]string{}
	seen := map[string]bool{}
	for i, pair := range append(set, setEnv...) {
		name, value, found := strings.Cut(pair, "=")
		switch {
		case !found || name == "":
			return nil, nil, client.Errorf(client.InvalidParams, "--set takes NAME=VALUE, and --set-env NAME=VARIABLE").WithReason(ReasonParse)
		case seen[name]:
			return nil, nil, client.Errorf(client.InvalidParams, "%q is set twice", name).WithReason(ReasonParse)
		case i < len(set):
			values[name] = value
		default:
			if secrets[name], found = os.LookupEnv(value); !found {
				return nil, nil, client.Errorf(client.Local, "the variable %s is not set", value).WithHint("export it, then try again")
			}
		}
		seen[name] = true
	}
	return values, secrets, nil
}
