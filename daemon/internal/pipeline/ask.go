package pipeline

import (
	"context"
	"time"

	"bsk/daemon/internal/link"
	"bsk/extension/protocol"
)

const (
	// promptLimit is how long the person has to answer.
	promptLimit = time.Minute
	// promptGrace covers a browser that has stopped counting the time itself.
	promptGrace = 20 * time.Second
)

// person is how a call's gate reaches the person.
type person struct{ call *Call }

// Ask does not count against the call's time limit. The question goes away when ctx ends.
func (p person) Ask(ctx context.Context, question protocol.Question) (choice string, err error) {
	question.TimeoutMS = promptLimit.Milliseconds()
	ctx, cancel := context.WithTimeout(ctx, promptLimit+promptGrace)
	defer cancel()
	p.call.Progress("waiting for the person: " + question.Title)
	var answer protocol.Answer
	p.call.WithoutClock(func() { answer, err = link.Ask(ctx, p.call.Session.Channel, protocol.PersonAsk, question) })
	return answer.Choice, err
}

func (p person) Picture(ctx context.Context, element protocol.Element) ([]byte, error) {
	return p.call.Tab.Reader.Portrait(ctx, element)
}
