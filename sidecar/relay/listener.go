package relay

import (
	"crypto/subtle"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"slices"
	"sync"
	"time"
)

const (
	// MaxConns is how many calls may be open at once through a relay.
	//
	//bsk:limit quota
	MaxConns = 128
	// maxHandshakes bounds what callers without a token can make us hold.
	maxHandshakes    = 128
	handshakeTimeout = 5 * time.Second
	acceptRetryDelay = 100 * time.Millisecond

	protocol = "bsk-relay/1"
)

// The daemon's verdict on a token.
const (
	verdictAdmitted byte = 'A'
	verdictRefused  byte = 'R'
	verdictBusy     byte = 'B'
)

// Listener is a [net.Listener] that hands out only connections that have shown
// the token.
type Listener struct {
	inner    net.Listener
	config   *tls.Config
	admitted chan net.Conn
	closing  chan struct{}

	// mu guards the rest. It holds raw connections, whose Close cannot block.
	mu         sync.Mutex
	closed     bool
	token      TokenHash
	handshakes []net.Conn // oldest first
	open       map[net.Conn]bool
}

// Listen listens on a TCP address. With no host, as in ":7000", it listens on
// loopback only.
func Listen(address string, id Identity, token TokenHash) (*Listener, error) {
	config, err := id.serverConfig()
	if err != nil {
		return nil, err
	}
	if host, port, err := net.SplitHostPort(address); err == nil && host == "" {
		address = net.JoinHostPort("127.0.0.1", port)
	}
	inner, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("listen for relays: %w", err)
	}
	l := &Listener{
		inner:    inner,
		config:   config,
		admitted: make(chan net.Conn),
		closing:  make(chan struct{}),
		token:    token,
		open:     make(map[net.Conn]bool),
	}
	go l.serve()
	return l, nil
}

// Accept returns the next admitted connection.
func (l *Listener) Accept() (net.Conn, error) {
	select {
	case c := <-l.admitted:
		return c, nil
	case <-l.closing:
		return nil, net.ErrClosed
	}
}

// Addr returns the address that the listener is bound to.
func (l *Listener) Addr() net.Addr { return l.inner.Addr() }

// Close stops listening. Accepted connections stay open; see [Listener.Revoke].
func (l *Listener) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return net.ErrClosed
	}
	l.closed = true
	close(l.closing)
	for _, raw := range l.handshakes {
		_ = raw.Close()
	}
	return l.inner.Close()
}

// Revoke cuts off every connection and refuses all later ones.
func (l *Listener) Revoke() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.token = TokenHash{}
	for raw := range l.open {
		_ = raw.Close()
	}
	clear(l.open)
}

func (l *Listener) serve() {
	for {
		raw, err := l.inner.Accept()
		if err == nil {
			l.beginHandshake(raw)
			continue
		}
		select {
		case <-l.closing:
			return
		case <-time.After(acceptRetryDelay): // such as running out of descriptors
		}
	}
}

func (l *Listener) beginHandshake(raw net.Conn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		_ = raw.Close()
		return
	}
	// Dropping the oldest, not the newest, keeps idle callers from locking out
	// a relay, which needs only a moment.
	if len(l.handshakes) == maxHandshakes {
		_ = l.handshakes[0].Close()
		l.handshakes = slices.Delete(l.handshakes, 0, 1)
	}
	l.handshakes = append(l.handshakes, raw)
	go l.admit(raw)
}

func (l *Listener) admit(raw net.Conn) {
	c := &conn{Conn: tls.Server(raw, l.config), listener: l}
	if !l.handshake(c.Conn) {
		l.drop(raw)
		return
	}
	select {
	case l.admitted <- c:
	case <-l.closing:
		l.drop(raw)
	}
}

func (l *Listener) handshake(c *tls.Conn) bool {
	if err := c.SetDeadline(time.Now().Add(handshakeTimeout)); err != nil {
		return false
	}
	var token Token
	if _, err := io.ReadFull(c, token[:]); err != nil || c.ConnectionState().NegotiatedProtocol != protocol {
		return false
	}
	verdict := l.judge(c.NetConn(), token.Hash())
	if _, err := c.Write([]byte{verdict}); err != nil {
		return false
	}
	return verdict == verdictAdmitted && c.SetDeadline(time.Time{}) == nil
}

// judge checks and records under one lock, so that Revoke misses nobody.
func (l *Listener) judge(raw net.Conn, shown TokenHash) byte {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case subtle.ConstantTimeCompare(shown[:], l.token[:]) != 1:
		return verdictRefused
	case len(l.open) >= MaxConns:
		return verdictBusy
	}
	l.endHandshakeLocked(raw)
	l.open[raw] = true
	return verdictAdmitted
}

func (l *Listener) endHandshakeLocked(raw net.Conn) {
	l.handshakes = slices.DeleteFunc(l.handshakes, func(c net.Conn) bool { return c == raw })
}

func (l *Listener) drop(raw net.Conn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	_ = raw.Close()
	l.endHandshakeLocked(raw)
	delete(l.open, raw)
}

// conn gives its place back when it is closed.
type conn struct {
	*tls.Conn
	listener *Listener
}

func (c *conn) Close() error {
	defer c.listener.drop(c.NetConn())
	return c.Conn.Close()
}
