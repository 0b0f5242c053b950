package session

import (
	"context"

	"bsk/daemon/internal/hold"
)

// Agent is who works in the session, and where.
func (s *Session) Agent() hold.Agent {
	return hold.Agent{Principal: s.Principal, Browser: s.Channel.Browser}
}

// Held reports whether the person keeps the session's agent out.
func (s *Session) Held() bool { return s.manager.Holds.On(s.Agent()) != "" }

// Admit fails if the session is held, and otherwise waits until its browser is there and in step with
// the daemon. The returned context ends when the session is held.
func (s *Session) Admit(ctx context.Context) (_ context.Context, stop func(), err error) {
	if ctx, stop, err = s.manager.Holds.Unless(ctx, s.Agent()); err != nil {
		return nil, nil, err
	}
	if err = s.manager.Hub.Wake(ctx, s.Channel.Browser); err == nil {
		err = s.CatchUp(ctx)
	}
	if err == nil {
		err = s.manager.Holds.Tell(ctx, s.Channel.Browser)
	}
	if err != nil {
		stop()
		return nil, nil, err
	}
	return ctx, stop, nil
}
