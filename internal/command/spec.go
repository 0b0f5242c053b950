// Package command is the table of bsk's commands. Flags, help, the reference page, validation and
// the daemon's authorization all follow from it.
//
// A command is declared once, with define, in the file for its area. Its parameters are the fields
// of a struct, described by the tags that param.go lists.
package command

import (
	"context"
	"io"
	"reflect"
	"slices"
	"time"

	"bsk/client"
)

// Access is what a command needs. It decides where the command runs and who may run it.
type Access int

// The levels of access. Those from Admin on run in the daemon.
const (
	Anywhere Access = iota + 1 // runs in either binary
	OnHost                     // runs in the host binary
	Admin                      // the host principal only
	Daemon                     // any principal
	Session                    // one of the caller's sessions
	ReadTab                    // a tab that the session may read
	DriveTab                   // a tab that the session has claimed
)

// Group is a heading in the help and the reference.
type Group string

// The groups.
const (
	Sessions  Group = "Sessions and tabs"
	Moving    Group = "Navigating and waiting"
	Reading   Group = "Reading"
	Acting    Group = "Acting"
	Files     Group = "Files"
	Recording Group = "Recording"
	Setup     Group = "Daemon and set-up"
)

// Groups lists the groups in the order in which they are shown.
var Groups = []Group{Sessions, Moving, Reading, Acting, Files, Recording, Setup}

// Spec describes one command.
type Spec struct {
	Name    string   // the words after "bsk", and the name on the wire
	Aliases []string // other ways to write Name
	Group   Group
	Summary string
	Detail  string
	Example string // a whole command line, without "bsk"
	Access  Access
	// Mutates marks a command that can change a page or what a site stores.
	Mutates bool
	// Timeout is the default of --timeout. Commands without one get DefaultTimeout and no flag.
	Timeout time.Duration
	// Unqueued commands do not wait for the session's running command.
	Unqueued bool
	// WhileHeld marks a command of a session's that touches no page, and so works while the person holds its caller.
	WhileHeld bool
	// AwaitsResume marks one that then needs no session either.
	AwaitsResume bool
	// Needs is the policy's name for what the command does to a page, if that is more than reading and
	// clicking. It only refuses early: the gate judges each input by itself.
	Needs string
	// Leaves marks a command that works on a page that the policy denies, since it leads away from there.
	Leaves bool
	// SingleInput marks a command that is done once the page has taken one piece of input.
	SingleInput bool
	// SendsFile marks a command whose result is of no use without the bytes that went before it.
	SendsFile bool
	// QuotesPages has the result masked, as that of any command with a session is.
	QuotesPages bool
	// WithoutReceipt, if set, makes the result of an action that is known to have landed, though its reply was lost.
	WithoutReceipt func(client.Used, client.Report) any
	// StartsSession commands start the scope's implicit session when there is none, in the browser
	// that their parameter "browser" names, and in front if "focus" says so.
	StartsSession bool
	// JoinsSession has such a command use the session that the scope has, even one that `session start` made.
	JoinsSession bool
	// Step allows the command in a plan.
	Step bool
	// Expects marks a command that can check expectations before its input.
	Expects bool
	// Batch marks a command that changes nothing itself, but runs steps that may.
	Batch bool
	// OneLineJSON prints --json without indentation.
	OneLineJSON bool
	// AlwaysJSON prints JSON without that flag.
	AlwaysJSON bool
	// Hidden marks a command that only bsk itself runs.
	Hidden bool
	// SendsAs names the command that the daemon sees, for one that is only another spelling.
	SendsAs string

	params, result reflect.Type
	run            func(ctx context.Context, env *Env, params any) (any, error)
	print          func(out *Printer, params, result any)
}

// DefaultTimeout limits a command whose Spec sets no Timeout.
const DefaultTimeout = time.Minute

// Def is a Spec with the types of its parameters and its result.
type Def[P, R any] struct{ *Spec }

// Env is the process in which a command was typed.
type Env struct {
	Client  *client.Client
	Session client.Session
	Stdin   io.Reader
	Out     *Printer
}

var table []*Spec

// All returns every command.
func All() []*Spec { return table }

// Lookup returns the command with the given name, or nil.
func Lookup(name string) *Spec {
	i := slices.IndexFunc(table, func(s *Spec) bool { return s.Name == name || slices.Contains(s.Aliases, name) })
	if i < 0 {
		return nil
	}
	return table[i]
}

// define adds a command that sends its parameters to the daemon and prints the result.
func define[P, R any](spec Spec, printResult func(*Printer, P, R)) Def[P, R] {
	spec.params, spec.result = reflect.TypeFor[P](), reflect.TypeFor[R]()
	spec.print = func(out *Printer, params, result any) {
		if printResult != nil {
			printResult(out, *params.(*P), *result.(*R))
		}
	}
	table = append(table, &spec)
	def := Def[P, R]{&spec}
	if spec.Access >= Admin {
		def.Runs(def.Call)
	}
	return def
}

// Runs replaces what the command does in the process where it was typed: for commands that touch
// the caller's files, and for those that the host binary implements.
func (d Def[P, R]) Runs(run func(context.Context, *Env, P) (R, error)) Def[P, R] {
	d.run = func(ctx context.Context, env *Env, params any) (any, error) {
		result, err := run(ctx, env, *params.(*P))
		return &result, err
	}
	return d
}

// Call sends the command to the daemon.
func (d Def[P, R]) Call(ctx context.Context, env *Env, params P) (R, error) {
	var result R
	err := env.Session.Do(ctx, client.Call{Command: d.Name, Params: params}, &result)
	return result, err
}

// NewParams returns a pointer to empty parameters.
func (s *Spec) NewParams() any { return reflect.New(s.params).Interface() }

// NewResult returns a pointer to an empty result.
func (s *Spec) NewResult() any { return reflect.New(s.result).Interface() }

// HasReceipt reports whether the command acts on a page and tells what that caused.
func (s *Spec) HasReceipt() bool {
	_, reports := s.NewResult().(client.Reporter)
	return reports && (s.Mutates || s.Batch) && !s.StartsSession
}

// Run runs the command with parameters from NewParams, and returns a pointer to its result.
func (s *Spec) Run(ctx context.Context, env *Env, params any) (any, error) {
	if s.run == nil {
		return nil, client.Errorf(client.Local, "`bsk %s` runs on the host, not in the sandbox client", s.Name).
			WithReason("host_only").WithHint("ask the host's owner to run it there")
	}
	return s.run(ctx, env, params)
}

// Print writes a result for people and agents to read.
func (s *Spec) Print(out *Printer, params, result any) {
	report := new(client.Report)
	if reporter, ok := result.(client.Reporter); ok {
		report = reporter.TabReport()
	}
	s.print(out, params, result)
	out.report(report)
	if s.Access >= Session || s.QuotesPages {
		out.tellMasks()
	}
}

// Handlers holds, for some commands, the code that runs them on a T.
type Handlers[T any] map[*Spec]func(on T, ctx context.Context, params any) (result any, err error)

// Bind gives a command its handler. The stored function takes and returns pointers.
func Bind[T, P, R any](h Handlers[T], def Def[P, R], run func(T, context.Context, P) (R, error)) {
	h[def.Spec] = func(on T, ctx context.Context, params any) (any, error) {
		result, err := run(on, ctx, *params.(*P))
		return &result, err
	}
}
