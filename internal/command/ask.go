package command

import (
	"bufio"
	"context"
	"io"
	"os"

	"golang.org/x/term"
)

// CanAsk reports whether somebody is at a terminal, and would see a question.
func (e *Env) CanAsk() bool {
	stdin, isFile := e.Stdin.(*os.File)
	return isFile && !e.Out.Quiet && term.IsTerminal(int(stdin.Fd()))
}

// Ask prints a question, and returns the line that is typed. At the end of input it returns io.EOF.
func (e *Env) Ask(ctx context.Context, question string) (string, error) {
	e.Out.Problem("%s", question)
	answers := make(chan string, 1)
	go func() {
		if lines := bufio.NewScanner(e.Stdin); lines.Scan() {
			answers <- lines.Text()
		}
		close(answers)
	}()
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case answer, given := <-answers:
		if !given {
			return "", io.EOF
		}
		return answer, nil
	}
}
