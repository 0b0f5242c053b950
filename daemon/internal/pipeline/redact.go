package pipeline

import (
	"context"

	"bsk/client"
	"bsk/internal/command"
)

// redactOutput masks the result or the error of a command that reaches a browser or quotes pages, and counts its masks.
// The other commands answer in bsk's own words, and some of them hand out a token on purpose.
//
// It does without the session's memory of secrets: a result may repeat what the agent wrote, and a mask there would
// confirm a guess.
func (p *Pipeline) redactOutput(ctx context.Context, call *Call, next Handler) (any, error) {
	tell := call.Progress
	call.Progress = func(message string) { tell(p.Redactor().Line(message)) }
	result, err := next(ctx, call)
	if call.Spec.Access < command.Session && !call.Spec.QuotesPages {
		return result, err
	}
	if err != nil {
		masked, count := p.Redactor().Result(describe(err))
		failure := masked.(*client.Error)
		if count > 0 {
			failure.With("masked", count)
		}
		return nil, failure
	}
	result, count := p.Redactor().Result(result)
	if counting, counts := result.(interface{ SetMasked(int) }); counts {
		counting.SetMasked(count)
	}
	return result, nil
}
