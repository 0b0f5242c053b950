package client

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"time"

	"bsk/client/wire"
)

const (
	helloTimeout = 10 * time.Second
	// cancelGrace is how long a cancelled call waits to hear whether its input had landed.
	cancelGrace = 3 * time.Second
)

// Call is a command by name. The typed methods of [Client] and [Session] are built on it.
type Call struct {
	Command string
	Params  any
	Send    io.Reader // bytes for the daemon, such as an upload
	Receive io.Writer // takes bytes from the daemon, such as a screenshot
}

// Do runs a command and decodes its result. Cancelling ctx cancels the command; the error's
// effect_state then says whether input had reached the page.
func (s Session) Do(ctx context.Context, call Call, result any) error {
	request, err := s.request(call)
	if err != nil {
		return err
	}
	conn, err := s.client.connect(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()

	reader := bufio.NewReader(conn)
	if err := greet(ctx, conn, reader, request); err != nil {
		return err
	}
	sendFailed := make(chan error, 1)
	if call.Send != nil {
		go sendData(conn, call.Send, sendFailed)
	}
	defer context.AfterFunc(ctx, func() { cancel(conn) })()

	err = s.client.awaitReply(reader, call.Receive, result)
	select {
	case cause := <-sendFailed:
		return Errorf(Local, "read the file to send: %v", cause)
	default:
		return err
	}
}

func (s Session) request(call Call) ([]byte, error) {
	params, err := json.Marshal(call.Params)
	if err == nil && s.expect != nil {
		params, err = withExpectations(params, *s.expect)
	}
	if err != nil {
		return nil, Errorf(InvalidParams, "encode the parameters: %v", err)
	}
	request, _ := json.Marshal(wire.Request{
		Command: call.Command, Params: params, Harness: s.client.config.Harness,
		Session: string(s.Session), Scope: s.Scope, TabID: int(s.Tab),
		TimeoutMS: s.Timeout.Milliseconds(), Observe: s.ThenObserve, IdempotencyKey: s.IdempotencyKey,
	})
	if len(request) > wire.MaxRequest {
		return nil, Errorf(InvalidParams, "the request has %d bytes and the limit is %d", len(request), wire.MaxRequest).
			WithReason("request_too_large").WithHint("send large content as a file, with `bsk upload`")
	}
	return request, nil
}

// greet sends the request and reads the daemon's hello.
func greet(ctx context.Context, conn net.Conn, reader io.Reader, request []byte) error {
	ours := wire.OurHello()
	if control, ok := conn.(hostConn); ok {
		ours.Proof = control.proof.Token
	}
	opening, _ := wire.AppendJSON(nil, wire.KindHello, ours)
	_ = conn.SetDeadline(time.Now().Add(helloTimeout))
	defer context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Now().Add(cancelGrace)) })()
	// A daemon that refuses us may close before it reads. Its reason is worth more than the
	// write error, and a write that failed makes the read fail too.
	_, _ = conn.Write(wire.Append(opening, wire.KindRequest, request))
	kind, payload, err := wire.Read(reader, wire.Limits{wire.KindHello: wire.MaxHello, wire.KindReply: wire.MaxHello})
	if kind == wire.KindReply && err == nil {
		return decodeReply(payload, nil)
	}
	var hello wire.Hello
	if err == nil {
		err = json.Unmarshal(payload, &hello)
	}
	if err != nil {
		return Errorf(Local, "the socket did not answer as a bsk daemon: %v", err).
			WithReason("no_handshake").WithHint("on the host, run `bsk doctor`")
	}
	if !hello.Compatible() {
		return Errorf(VersionTooOld, "this client (%s) and the daemon (%s) share no protocol", wire.Version, hello.Version).
			WithHint("upgrade the older of the two")
	}
	_ = conn.SetDeadline(time.Time{})
	return nil
}

func sendData(conn net.Conn, source io.Reader, failed chan<- error) {
	buf := make([]byte, wire.MaxData)
	for {
		n, err := source.Read(buf)
		if _, writeErr := (wire.DataWriter{To: conn}).Write(buf[:n]); writeErr != nil {
			return // the daemon has stopped reading, and its reply says why
		}
		switch {
		case errors.Is(err, io.EOF):
			_, _ = conn.Write(wire.Append(nil, wire.KindEnd, nil))
			return
		case err != nil:
			failed <- err
			cancel(conn)
			return
		}
	}
}

func cancel(conn net.Conn) {
	_ = conn.SetDeadline(time.Now().Add(cancelGrace))
	_, _ = conn.Write(wire.Append(nil, wire.KindCancel, nil))
}

var replyLimits = wire.Limits{wire.KindData: wire.MaxData, wire.KindProgress: wire.MaxHello, wire.KindReply: wire.MaxReply}

func (c *Client) awaitReply(reader io.Reader, receive io.Writer, result any) error {
	if receive == nil {
		receive = io.Discard
	}
	for {
		kind, payload, err := wire.Read(reader, replyLimits)
		if err != nil {
			return Errorf(Local, "lost the daemon before it answered: %v", err).
				WithReason("connection_lost").WithEffect(EffectUnknown).
				WithHint("the command may have run: observe the page before you repeat it")
		}
		switch kind {
		case wire.KindData:
			if _, err := receive.Write(payload); err != nil {
				return Errorf(Local, "write the received file: %v", err)
			}
		case wire.KindProgress:
			var progress wire.Progress
			if json.Unmarshal(payload, &progress) == nil && c.config.Progress != nil {
				c.config.Progress(progress.Message)
			}
		default:
			return decodeReply(payload, result)
		}
	}
}

func decodeReply(payload []byte, result any) error {
	var reply wire.Reply
	err := json.Unmarshal(payload, &reply)
	switch {
	case err != nil:
	case reply.Error != nil:
		failure := new(Error)
		if err = json.Unmarshal(reply.Error, failure); err == nil {
			return failure
		}
	case result == nil:
		return nil
	default:
		if err = json.Unmarshal(reply.Result, result); err == nil {
			return nil
		}
	}
	return Errorf(ProtocolError, "the daemon's reply is not valid: %v", err)
}
