package pipeline

import (
	"context"
	"time"

	"bsk/client"
	"bsk/daemon/internal/link"
	"bsk/extension/protocol"
)

const (
	// promptLimit is how long the person has to answer.
	promptLimit = time.Minute
	// promptGrace covers a browser that has stopped counting the time itself.
	promptGrace = 20 * time.Second
	atOnce      = 250 * time.Millisecond
)

// person is how a call's gate reaches the person.
type person struct{ call *Call }

// Ask does not count against the call's time limit. The prompt closes when ctx ends.
func (p person) Ask(ctx context.Context, question protocol.Question, late func(choice string)) (choice string, err error) {
	forget := func() {}
	if late != nil {
		question.LateID, forget = p.call.Session.AwaitLateAnswer(late)
	}
	question.TimeoutMS = promptLimit.Milliseconds()
	ctx, cancel := context.WithTimeout(ctx, promptLimit+promptGrace)
	defer cancel()
	defer p.call.tellIfSlow("waiting for the person: " + question.Title)()
	var answer protocol.Answer
	p.call.WithoutClock(func() { answer, err = link.Ask(ctx, p.call.Session.Channel, protocol.PersonAsk, question) })
	if gaveUp := err != nil && ctx.Err() != nil || client.ReasonOf(err) == "confirmation_timeout"; !gaveUp {
		forget()
	}
	return answer.Choice, err
}

func (p person) Await(wait func(tell func(string))) {
	p.call.WithoutClock(func() { wait(p.call.Progress) })
}

// tellIfSlow reports progress unless done is called at once, as it is when there is nobody to wait for.
func (c *Call) tellIfSlow(message string) (done func()) {
	told := make(chan struct{})
	timer := time.AfterFunc(atOnce, func() { defer close(told); c.Progress(message) })
	return func() {
		if !timer.Stop() {
			<-told
		}
	}
}

func (p person) Picture(ctx context.Context, element protocol.Element) ([]byte, error) {
	return p.call.Tab.Reader.Portrait(ctx, element)
}
