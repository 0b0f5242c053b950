package session

import (
	"crypto/rand"
	"time"

	"bsk/daemon/internal/link"
	"bsk/extension/protocol"
	"bsk/internal/printable"
)

const (
	// lateLimit outlasts a prompt and the half hour for which the extension then keeps its question.
	lateLimit = 35 * time.Minute
	maxTask   = 300
)

// NoteTask tells the person what the agent says it is here to do.
func (s *Session) NoteTask(reason string) {
	link.Tell(s.Channel, protocol.SessionTask, protocol.Activity{Text: printable.Clip(reason, maxTask)})
}

// AwaitLateAnswer returns the id under which the person can answer a question after its command has
// given up. late then runs once, on a goroutine of its own. It never runs after the session has ended.
func (s *Session) AwaitLateAnswer(late func(choice string)) (id string, forget func()) {
	id = rand.Text()
	s.lateAnswers.Store(id, late)
	expiry := time.AfterFunc(lateLimit, func() { s.lateAnswers.Delete(id) })
	return id, func() {
		expiry.Stop()
		s.lateAnswers.Delete(id)
	}
}

func (s *Session) onLateAnswer(answer protocol.LateAnswer) {
	if late, awaited := s.lateAnswers.LoadAndDelete(answer.ID); awaited {
		go late.(func(string))(answer.Choice)
	}
}
