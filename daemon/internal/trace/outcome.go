package trace

import (
	"net/http"
	"slices"

	"bsk/client"
	"bsk/daemon/internal/policy"
)

// What a saved step was seen to yield.
const (
	// OutcomeWrite marks the step that sent the task's last change. A replay in which it sends none has not done the task.
	OutcomeWrite = "write"
	// OutcomeContent marks a read that found something. A replay gives the page time to show that.
	OutcomeContent = "content"
)

// EffectsOf returns the receipt in a command's result.
func EffectsOf(result any) []client.Effect {
	if reporter, reports := result.(client.Reporter); reports {
		return reporter.TabReport().Effects
	}
	return nil
}

// IsWrite reports whether an effect is a request that may change something.
func IsWrite(e client.Effect) bool {
	return e.Kind == client.EffectRequest && e.Method != http.MethodGet && e.Method != http.MethodHead
}

// Rejected reports whether an effect is a validation error, or a write that the server refused or that
// did not reach it. One that the page itself has cancelled is neither.
func Rejected(e client.Effect) bool {
	return e.Kind == client.EffectInvalid || IsWrite(e) && (e.Status >= 400 || e.Error != "" && e.Error != "net::ERR_ABORTED")
}

// Endpoint names a request without its query.
func Endpoint(e client.Effect) string { return policy.EndpointOf(e.Method, e.URL).String() }

// concerns tells a page's own writes from those of its trackers. Another host counts once it has judged what was sent.
func concerns(page string, e client.Effect) bool {
	judged := slices.Contains([]int{http.StatusBadRequest, http.StatusConflict, http.StatusUnprocessableEntity}, e.Status)
	return e.Kind == client.EffectInvalid || IsWrite(e) && (policy.SameOwner(page, e.URL) || judged)
}

// Found reports whether a read's result holds anything. It is false for one that cannot be empty.
func Found(result any) bool {
	switch r := result.(type) {
	case *client.Found:
		return r.Total > 0
	case *client.Elements:
		return r.Total > 0
	case *client.Extraction:
		return len(r.Rows) > 0
	default:
		return false
	}
}

// GaveUp reports whether a wait ran out, or the person did not help. On its own, that is no error.
func GaveUp(result any) bool {
	switch r := result.(type) {
	case *client.ElementWait:
		return !r.Satisfied
	case *client.Navigation:
		return r.Reached == "timeout"
	case *client.HelpResult:
		return r.Outcome != client.HelpContinued && r.Outcome != client.HelpCompleted
	default:
		return false
	}
}
