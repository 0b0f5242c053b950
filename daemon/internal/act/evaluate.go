package act

import (
	"context"

	"bsk/client"
	"bsk/daemon/internal/intent"
	"bsk/daemon/internal/link"
	"bsk/daemon/internal/tab"
	"bsk/extension/protocol"
	"bsk/internal/command"
)

// maxDocuments is how many documents in a row may leave before a script gets to run.
const maxDocuments = 3

func init() { command.Bind(Commands, command.Evaluate, (*Actor).evaluate) }

// evaluate runs JavaScript in the page's own world. It waits for nothing that the script sets
// off: that is reported with the next command.
func (actor *Actor) evaluate(ctx context.Context, p client.EvaluateParams) (result client.EvaluateResult, _ error) {
	script := actor.newAction(intent.Evaluate)
	script.intent.Script = p.Expression
	if err := actor.verify(ctx); err != nil {
		return result, err
	}
	for tries := 1; ; tries++ {
		doc, err := actor.tab.MainDocument(ctx, tries > 1)
		if err == nil {
			if err := script.getPermit(ctx, doc); err != nil {
				return result, err
			}
			result, err = actor.tab.Evaluate(ctx, script.permit, *p.AwaitPromise, *p.ReturnByValue)
		}
		// A script that never ran may go to the next document, once the gate has judged that one.
		overtaken := tab.ReasonOf(err) == tab.ReasonDocumentGone && (doc == nil || link.DispatchOf(err) == protocol.NotSent)
		switch {
		case overtaken && doc != nil && script.permit.Approved():
			return result, changedWhileAsking("the page")
		case !overtaken || tries == maxDocuments:
			return result, script.explainInput(ctx, err)
		}
	}
}
