package session

import (
	"time"

	"bsk/daemon/internal/link"
	"bsk/extension/protocol"
)

// activityDelay keeps the browser's work on this news out of the command's way, and lets a burst share one message.
const activityDelay = 100 * time.Millisecond

// NoteActivity tells the person, in a moment, what the session has last done.
func (s *Session) NoteActivity(text string) {
	if s.activity.Swap(&text) == nil {
		time.AfterFunc(activityDelay, func() {
			link.Tell(s.Channel, protocol.SessionActivity, protocol.Activity{Text: *s.activity.Swap(nil)})
		})
	}
}
