package read

import (
	"sync"

	"bsk/client"
	"bsk/extension/protocol"
)

// maxEditions bounds how many frames' lines a tab keeps. Only a large document has any.
const maxEditions = 16

// edition is the lines that a document last answered with. Its next answer leaves out those that still hold.
type edition struct {
	number int
	lines  []protocol.Line
	// masks is the stamp of the redactor that they have passed.
	masks string
}

// editions holds the latest of each frame, by the frame's id.
type editions struct {
	mu     sync.Mutex
	frames map[string]edition
}

// latest returns none if more is masked by now.
func (e *editions) latest(frame, masks string) edition {
	e.mu.Lock()
	defer e.mu.Unlock()
	if kept := e.frames[frame]; kept.masks == masks {
		return kept
	}
	return edition{}
}

func (e *editions) keep(frame string, next edition) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if delete(e.frames, frame); next.number == 0 {
		return
	}
	if e.frames == nil || len(e.frames) == maxEditions {
		e.frames = map[string]edition{}
	}
	e.frames[frame] = next
}

// complete returns an answer's lines with those that it reuses. They share their items with the edition's.
func (e edition) complete(answer protocol.Outline) ([]protocol.Line, error) {
	if len(answer.Reused) == 0 {
		return answer.Lines, nil
	}
	lines, done, room := make([]protocol.Line, 0, len(e.lines)+len(answer.Lines)), 0, len(e.lines)
	for _, reuse := range answer.Reused {
		if reuse.At < done || reuse.At > len(answer.Lines) || reuse.From < 0 || reuse.Count < 0 ||
			reuse.Count > min(room, len(e.lines)-reuse.From) {
			return nil, client.Errorf(client.ProtocolError, "the page script reuses lines that it has not sent")
		}
		lines = append(append(lines, answer.Lines[done:reuse.At]...), e.lines[reuse.From:reuse.From+reuse.Count]...)
		done, room = reuse.At, room-reuse.Count
	}
	return append(lines, answer.Lines[done:]...), nil
}
