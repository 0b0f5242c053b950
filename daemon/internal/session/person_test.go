package session

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"bsk/extension/protocol"
)

func TestALateAnswerIsTakenOnceWhileItIsAwaited(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var s Session
		var heard []string
		await := func() (string, func()) {
			return s.AwaitLateAnswer(func(choice string) { heard = append(heard, choice) })
		}
		answer := func(id, choice string) {
			s.onLateAnswer(protocol.LateAnswer{ID: id, Choice: choice})
			synctest.Wait()
		}
		agreed, _ := await()
		refused, _ := await()
		expired, _ := await()
		forgotten, forget := await()
		forget()
		time.Sleep(30 * time.Minute)
		answer(agreed, "always")
		answer(agreed, "twice")
		answer(refused, "")
		answer(forgotten, "forgotten")
		time.Sleep(lateLimit)
		answer(expired, "expired")
		if !slices.Equal(heard, []string{"always", ""}) {
			t.Errorf("heard %q", heard)
		}
	})
}
