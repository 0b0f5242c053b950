package host

import (
	"context"
	"fmt"
	"os"

	"golang.org/x/term"

	"bsk/client"
	"bsk/internal/command"
)

func addSecret(ctx context.Context, env *command.Env, p command.SecretParams) (none command.AddedSecret, err error) {
	switch {
	case p.Command != nil:
	case term.IsTerminal(int(os.Stdin.Fd())):
		what := map[client.SecretKind]string{client.Password: "Password", client.TOTP: "Seed or otpauth: address"}[p.Kind]
		p.Value, err = readHidden(ctx, what+" (not shown): ")
	default:
		p.Value, err = command.ReadInput(env)
	}
	if err != nil {
		return none, err
	}
	return command.SecretAdd.Call(ctx, env, p)
}

// readHidden reads a line from the terminal without showing it.
func readHidden(ctx context.Context, prompt string) (string, error) {
	terminal := int(os.Stdin.Fd())
	// Raw before the prompt, so that nothing that is typed in answer is echoed, and Ctrl-C is a key.
	state, err := term.MakeRaw(terminal)
	if err != nil {
		return "", err
	}
	defer func() { _ = term.Restore(terminal, state) }()
	var line string
	done := make(chan error, 1)
	go func() {
		var err error
		line, err = term.NewTerminal(console{}, "").ReadPassword(prompt)
		done <- err
	}()
	select {
	case err = <-done:
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil {
		fmt.Fprint(os.Stderr, "\r\n")
		return "", client.Errorf(client.Cancelled, "no value was given").WithHint("nothing was stored")
	}
	return line, nil
}

// console is the terminal, without stdout, which may be a script's.
type console struct{}

func (console) Read(p []byte) (int, error)  { return os.Stdin.Read(p) }
func (console) Write(p []byte) (int, error) { return os.Stderr.Write(p) }
