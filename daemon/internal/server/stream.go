package server

import (
	"encoding/json"
	"io"
	"net"
	"sync"
	"time"

	"bsk/client"
	"bsk/client/wire"
)

// sender writes whole frames to a client, and gives up on one that does not read.
type sender struct {
	mu   sync.Mutex
	conn net.Conn
}

func (s *sender) Write(frame []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	_ = s.conn.SetWriteDeadline(time.Now().Add(StallTimeout))
	n, err := s.conn.Write(frame)
	if err != nil {
		_ = s.conn.Close() // half a frame cannot be followed by another; this also cancels the command
	}
	return n, err
}

func (s *sender) json(kind wire.Kind, value any) {
	if frame, err := wire.AppendJSON(nil, kind, value); err == nil {
		_, _ = s.Write(frame)
	}
}

func (s *sender) reply(result any, failure *client.Error) {
	_, _ = s.Write(replyFrame(result, failure, wire.MaxReply))
}

func replyFrame(result any, failure *client.Error, limit int) []byte {
	if failure == nil {
		payload, err := json.Marshal(struct {
			Result any `json:"result"`
		}{result})
		if err == nil && len(payload) <= limit {
			return wire.Append(nil, wire.KindReply, payload)
		}
		//nolint:forbidigo // the command is over, and what it did was in the result
		failure = client.Errorf(client.ProtocolError, "the result cannot be sent: it is not valid, or over %d bytes", limit).
			WithReason("reply_too_large").WithEffect(client.EffectUnknown).WithHint("ask for less")
	}
	encoded, _ := json.Marshal(failure)
	frame, _ := wire.AppendJSON(nil, wire.KindReply, wire.Reply{Error: encoded})
	return frame
}

// upload is the data that a client sends after its request. The client is read only as fast as
// the command reads this, so memory stays flat.
type upload struct {
	reader *io.PipeReader
	writer *io.PipeWriter
}

var afterRequest = wire.Limits{wire.KindData: wire.MaxData, wire.KindEnd: 0, wire.KindCancel: 0}

// receive reads the rest of a connection, and cancels the command if the client does or goes away.
func receive(source io.Reader, cancel func(error)) upload {
	reader, writer := io.Pipe()
	go func() {
		for {
			kind, payload, err := wire.Read(source, afterRequest)
			switch {
			case err != nil || kind == wire.KindCancel:
				cancel(client.Errorf(client.Cancelled, "the command was cancelled"))
				return
			case kind == wire.KindEnd:
				_ = writer.Close()
			default:
				_, _ = writer.Write(payload) // fails once the command has ended
			}
		}
	}()
	return upload{reader, writer}
}

func (u upload) Read(p []byte) (int, error) {
	stalled := time.AfterFunc(StallTimeout, func() {
		u.abandon(client.Errorf(client.Timeout, "the client sent nothing for %s", StallTimeout).
			WithReason("transfer_timeout").WithHint("upload from a file that can be read without a pause"))
	})
	defer stalled.Stop()
	return u.reader.Read(p)
}

func (u upload) abandon(cause error) { _ = u.writer.CloseWithError(cause) }
