// Package cli is the command line of both binaries: it parses, calls the client and prints.
package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"golang.org/x/term"

	"bsk/client"
	"bsk/cmd/internal/harness"
	"bsk/internal/command"
)

// Main runs the command in os.Args and returns the exit code. config says how to reach the daemon.
func Main(config func() client.Config) int {
	ctx := interruptible()
	stdout := &output{Writer: bufio.NewWriter(os.Stdout)}
	out := &command.Printer{Stdout: stdout, Stderr: os.Stderr, Terminal: term.IsTerminal(int(os.Stdout.Fd()))}
	app := &app{config: config, out: out, stdout: stdout}
	if err := app.execute(ctx, os.Args[1:]); err != nil {
		app.fail(err)
	}
	if err := stdout.Flush(); err != nil {
		app.out.Problem("error: write the output: %v", err)
		return client.Local.ExitCode()
	}
	return app.out.Exit
}

// interruptible returns a context that ends at Ctrl-C. A second one ends the process at once.
func interruptible() context.Context {
	ctx, interrupt := context.WithCancel(context.Background())
	go func() { // catching signals starts two threads, which the command need not wait for
		signalled, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
		<-signalled.Done()
		stop()
		interrupt()
	}()
	if os.Getenv("BSK_CANCEL_ON_STDIN_CLOSE") == "1" {
		go func() {
			_, _ = io.Copy(io.Discard, os.Stdin)
			interrupt()
		}()
	}
	return ctx
}

// output passes writes on at once while a command runs, so that `logs -f` streams, and gathers
// those of the result.
type output struct {
	*bufio.Writer
	gather bool
}

func (o *output) Write(p []byte) (int, error) {
	n, err := o.Writer.Write(p)
	if err == nil && !o.gather {
		err = o.Flush()
	}
	return n, err
}

// WriteString hides the embedded method, which would not flush.
func (o *output) WriteString(s string) (int, error) { return o.Write([]byte(s)) }

type app struct {
	config  func() client.Config
	out     *command.Printer
	stdout  *output
	json    bool
	oneLine bool
	verbose int
	// scope is the one that was given before the command's name.
	scope string
}

// run runs a command whose flags have been parsed.
func (a *app) run(ctx context.Context, spec *command.Spec, params any, options client.Options, expect []client.Expectation) error {
	if err := command.Normalize(params); err != nil {
		return err
	}
	a.out.Quiet, a.out.JSON = a.out.Quiet || a.json, a.json
	a.oneLine = spec.OneLineJSON
	config := a.config()
	config.Harness = harness.Name("")
	config.Progress = func(message string) { a.out.Note("%s", message) }
	env := &command.Env{Client: client.New(config), Stdin: os.Stdin, Out: a.out}
	env.Session = env.Client.With(options).Expecting(expect...)

	started := time.Now()
	result, err := spec.Run(ctx, env, params)
	if a.verbose > 0 {
		a.out.Note("debug: %s took %s", spec.Name, time.Since(started).Round(100*time.Microsecond))
	}
	if a.verbose > 1 {
		a.out.Note("trace: home=%q control=%q options=%+v", config.Home, config.ControlSocket, options)
	}
	_, empty := result.(*client.None)
	switch {
	case err != nil:
		return client.AsError(err)
	case empty:
	case a.json:
		a.printJSON(result)
	default:
		a.stdout.gather = !a.out.Terminal
		spec.Print(a.out, params, result)
	}
	return nil
}

func (a *app) printJSON(value any) {
	encoder := json.NewEncoder(a.stdout)
	encoder.SetEscapeHTML(false)
	if !a.oneLine {
		encoder.SetIndent("", "  ")
	}
	_ = encoder.Encode(value) // Main reports a failed write
}

func (a *app) fail(err error) {
	failure, known := errors.AsType[*client.Error](err)
	if !known {
		// Commands return *client.Error, so this came from parsing, which may not have reached --json.
		failure = client.Errorf(client.InvalidParams, "%v", err).WithReason(command.ReasonParse).WithHint("see `bsk --help`")
	}
	a.out.Exit = failure.ExitCode
	if a.json || asksForJSON(os.Args[1:]) {
		a.printJSON(failure)
		return
	}
	a.out.Problem("error: %s", failure.Message)
	a.out.Advise(failure)
}

func asksForJSON(args []string) bool {
	if end := slices.Index(args, "--"); end >= 0 {
		args = args[:end]
	}
	return slices.Contains(args, "--json")
}
