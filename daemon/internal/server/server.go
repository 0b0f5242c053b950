// Package server speaks the wire protocol to clients: one command a connection.
package server

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net"
	"os"
	"sync"
	"time"

	"bsk/client"
	"bsk/client/wire"
	"bsk/sidecar"
)

// Limits on a client.
const (
	// RequestTimeout is how long a client has to send its request.
	//
	//bsk:limit quota
	RequestTimeout = 5 * time.Second
	// StallTimeout is how long a client may leave a reply unread, or an upload unsent.
	//
	//bsk:limit quota
	StallTimeout = 30 * time.Second
	// MaxConnections is how many connections one principal may have open.
	//
	//bsk:limit quota
	MaxConnections = 256
)

// Exchange is a command that has arrived.
type Exchange struct {
	Caller  sidecar.Caller
	Request wire.Request
	// Upload yields the bytes that the client sends, and Download takes bytes for it.
	Upload   io.Reader
	Download io.Writer
	// Progress tells the client what the command is waiting for.
	Progress func(message string)
}

// Handler runs a command. Its context ends if the client cancels or goes away.
type Handler func(context.Context, Exchange) (result any, err *client.Error)

// Server serves any number of listeners.
type Server struct {
	Handle Handler
	Log    *slog.Logger
	// ControlSocket is the path beside which the host leaves its proofs.
	ControlSocket string
	// Served, if set, is called when a connection has ended.
	Served func()

	running sync.WaitGroup
	mu      sync.Mutex
	open    map[sidecar.Principal]int
}

// Serve accepts connections until ctx ends. It then closes the listener and cancels its commands.
func (s *Server) Serve(ctx context.Context, listener net.Listener, identify sidecar.Identify) {
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	s.running.Go(func() {
		for {
			conn, err := listener.Accept()
			switch {
			case errors.Is(err, net.ErrClosed):
				return
			case err != nil: // out of descriptors, most likely
				s.Log.Error("accept a client", "error", err)
				time.Sleep(100 * time.Millisecond)
			default:
				s.running.Go(func() { s.serveConn(ctx, conn, identify) })
			}
		}
	})
}

// Wait returns when every listener has closed and every command has answered.
func (s *Server) Wait() { s.running.Wait() }

// Connections counts the clients that are connected.
func (s *Server) Connections() (total int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, count := range s.open {
		total += count
	}
	return total
}

func (s *Server) count(principal sidecar.Principal, change int) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open == nil {
		s.open = map[sidecar.Principal]int{}
	}
	if s.open[principal] += change; s.open[principal] == 0 {
		delete(s.open, principal)
	}
	return s.open[principal]
}

func (s *Server) serveConn(ctx context.Context, conn net.Conn, identify sidecar.Identify) {
	if s.Served != nil {
		defer s.Served()
	}
	defer conn.Close()
	out := &sender{conn: conn}
	caller, err := identify(conn)
	if err != nil {
		s.Log.Warn("refused a client", "cause", err)
		out.reply(nil, client.AsError(err))
		return
	}
	defer s.count(caller.Principal, -1)
	if s.count(caller.Principal, +1) > MaxConnections {
		out.reply(nil, client.Errorf(client.PermissionDenied, "%s already has %d connections open", caller.Principal, MaxConnections).
			WithReason("too_many_connections").WithHint("wait for some commands to finish"))
		return
	}
	reader := bufio.NewReader(conn)
	hello, request, failure := readOpening(conn, reader)
	if failure == nil {
		failure = caller.CheckProof(s.ControlSocket, hello.Proof)
	}
	if closed, ok := errors.AsType[*client.Error](context.Cause(ctx)); ok {
		failure = closed // the endpoint was taken away while the request was on its way
	}
	if failure != nil {
		out.reply(nil, failure)
		return
	}
	// The hello comes before the command runs, so a client that got none knows that nothing did.
	out.json(wire.KindHello, wire.OurHello())

	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	upload := receive(reader, cancel)
	defer context.AfterFunc(ctx, func() { upload.abandon(context.Cause(ctx)) })()
	defer upload.abandon(io.ErrClosedPipe)
	out.reply(s.Handle(ctx, Exchange{
		Caller: caller, Request: request, Upload: upload, Download: wire.DataWriter{To: out},
		Progress: func(message string) { out.json(wire.KindProgress, wire.Progress{Message: message}) },
	}))
}

func readOpening(conn net.Conn, reader io.Reader) (hello wire.Hello, request wire.Request, _ *client.Error) {
	_ = conn.SetReadDeadline(time.Now().Add(RequestTimeout))
	defer func() { _ = conn.SetReadDeadline(time.Time{}) }()
	read := func(kind wire.Kind, limit int, into any) error {
		_, payload, err := wire.Read(reader, wire.Limits{kind: limit})
		if err != nil {
			return err
		}
		return json.Unmarshal(payload, into)
	}
	err := read(wire.KindHello, wire.MaxHello, &hello)
	if err == nil && !hello.Compatible() {
		return hello, request, client.Errorf(client.VersionTooOld, "the client (%s) and the daemon (%s) share no protocol", hello.Version, wire.Version).
			WithHint("upgrade the older of the two")
	}
	if err == nil {
		err = read(wire.KindRequest, wire.MaxRequest, &request)
	}
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return hello, request, client.Errorf(client.Timeout, "no whole request arrived within %s", RequestTimeout).
			WithReason("request_stalled").WithHint("nothing ran; send the request as soon as you connect")
	case err != nil:
		return hello, request, client.Errorf(client.ProtocolError, "this is not a bsk request: %v", err).
			WithReason("malformed_request").WithHint("use bsk, bsk-client or the Go package client")
	}
	return hello, request, nil
}
