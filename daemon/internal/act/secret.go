package act

import (
	"context"

	"bsk/client"
	"bsk/daemon/internal/intent"
	"bsk/daemon/internal/read"
	"bsk/daemon/internal/tab"
	"bsk/extension/protocol"
)

// fillSecret puts a stored secret into a field. Keys would go to whichever frame has the focus when they
// arrive, so the page script inserts it, and checks the field once more in the same instant.
func (actor *Actor) fillSecret(ctx context.Context, p client.FillParams) (none client.FillResult, _ error) {
	if p.Value != nil || p.Replace != nil || p.NoClear {
		return none, client.Errorf(client.InvalidParams, "--from-secret fills a whole field: give no text, --replace or --no-clear with it")
	}
	secret, err := actor.gate.FindSecret(p.FromSecret)
	if err != nil {
		return none, err
	}
	e := &entry{action: actor.newAction(intent.Fill)}
	e.intent.Secret = &secret
	check := func(ctx context.Context, at read.Spot) (protocol.Element, *tab.Document, error) {
		args := protocol.SecretField{Locator: at.Locator, Password: secret.Password, Origins: secret.Sites}
		return runCheck(ctx, e.action, at.Frame, protocol.BeginSecret, args)
	}
	if err := e.ready(ctx, p.Target, check); err != nil {
		return none, err
	}
	text := protocol.SecretText{Text: e.permit.Secret(), Password: secret.Password}
	if err := change(ctx, e.action, protocol.EnterSecret, text, new(protocol.Empty)); err != nil {
		return none, err
	}
	effects, err := e.readBack(ctx, protocol.ReadSecret)
	if err != nil {
		return none, err
	}
	// Many forms submit themselves at a code's last digit.
	return e.finish(ctx, effects, 0, p.Submit && !e.gone)
}
