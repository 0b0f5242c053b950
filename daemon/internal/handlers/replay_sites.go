package handlers

import (
	"cmp"
	"context"
	"slices"

	"bsk/client"
	"bsk/daemon/internal/gate"
	"bsk/daemon/internal/policy"
	"bsk/daemon/internal/trace"
	"bsk/internal/printable"
)

// maxSites is as many as the person can take in at once, and as `access request` takes.
const maxSites = 20

// askForSites asks the person, in one question, for all that the trace's steps will need.
func (r *replayer) askForSites(ctx context.Context, actions []trace.Action, purpose string) error {
	var reads, writes []string
	for _, action := range actions {
		reads, writes = append(append(reads, action.To), action.Reads...), append(writes, action.Writes...)
		if action.Target == nil {
			continue
		}
		// A person's recording does not say which input sends a change.
		if reads = append(reads, action.Target.Origin); !r.saved && action.Op != "hover" {
			writes = append(writes, cmp.Or(action.Target.Origin, actions[0].To))
		}
	}
	task := gate.Task{Wishes: r.wishes(writes, reads), Reason: printable.Clip("Replay: "+cmp.Or(purpose, "a saved task"), 300)}
	if len(task.Wishes) > maxSites {
		return client.Errorf(client.InvalidParams, "the trace uses %d sites, and a replay may use %d", len(task.Wishes), maxSites).
			WithHint("nothing was run; split the task")
	}
	r.call.Session.NoteTask(task.Reason)
	err := r.call.Gate.RequestAccess(ctx, task)
	if !r.saved && client.ReasonOf(err) == "consent_required" {
		return nil // nobody is there to ask, but the grants that are there may be enough, and each step is held to them
	}
	return err
}

func (r *replayer) wishes(writes, reads []string) (wishes []gate.Wish) {
	for i, address := range slices.Concat(writes, reads) {
		wish, action := gate.Wish{Level: policy.MayRead}, policy.Read
		if i < len(writes) {
			wish.Level, action = policy.MayWrite, policy.Post
		}
		var err error
		wish.Site, err = policy.SiteOf(address)
		// What a recording needs is a guess, so the policy is left to refuse the step itself.
		if err != nil || !gate.IsOnSite(address) || !r.saved && r.call.Gate.Decide(address, action).Verdict == policy.Deny {
			continue
		}
		if !slices.ContainsFunc(wishes, func(w gate.Wish) bool { return w.Site.Covers(wish.Site) }) {
			wishes = append(wishes, wish)
		}
	}
	return wishes
}
