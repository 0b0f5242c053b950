package mailbox

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"sync"
	"time"
)

// Addr is the directory of a mailbox.
type Addr string

// Network returns "mailbox".
func (Addr) Network() string  { return "mailbox" }
func (a Addr) String() string { return string(a) }

// Conn is one end of a call. It behaves like a stream socket: Write blocks
// while the other side is 1 MiB behind, and Read returns all that was sent
// before it reports [io.EOF] or [ErrPeerGone].
type Conn struct {
	addr    Addr
	release func(peerEnded bool) // removes the call's files

	writeMu sync.Mutex // keeps concurrent writes whole; taken before mu

	mu            sync.Mutex // guards the rest; never held while waiting
	in, out       *os.File
	own, peer     header
	peerLocks     bool // the peer's lock is visible, so it decides liveness
	peerGone      bool
	isWoken       bool // something tells when the peer has written, so polls are a fallback
	seesHangUp    bool // something tells when the peer has closed
	wroteLast     bool
	missedBeats   int
	heartbeat     *time.Timer
	lastProgress  time.Time
	readDeadline  time.Time
	writeDeadline time.Time
	changed       chan struct{} // closed and replaced to wake blocked calls
}

func newConn(addr Addr, id ID, in, out *os.File, release func(bool)) *Conn {
	c := &Conn{
		addr:         addr,
		release:      release,
		in:           in,
		out:          out,
		own:          header{ID: id},
		peer:         header{ID: id},
		peerLocks:    lockedByOwner(in),
		lastProgress: time.Now(),
		changed:      make(chan struct{}),
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.heartbeat = time.AfterFunc(heartbeatInterval, c.beat)
	return c
}

func (c *Conn) Read(p []byte) (int, error) {
	if len(p) == 0 {
		return 0, nil
	}
	n, err := c.await(&c.readDeadline, func() (int, error) { return c.receiveLocked(p) })
	return n, c.describe("read", err)
}

func (c *Conn) Write(p []byte) (int, error) {
	c.writeMu.Lock()
	defer c.writeMu.Unlock()
	sent := 0
	for sent < len(p) {
		n, err := c.await(&c.writeDeadline, func() (int, error) { return c.sendLocked(p[sent:]) })
		sent += n
		if err != nil {
			return sent, c.describe("write", err)
		}
	}
	return sent, nil
}

func (c *Conn) receiveLocked(p []byte) (int, error) {
	waiting := c.peer.Sent - c.own.Received
	switch {
	case waiting > 0:
	case c.peer.DoneWriting:
		return 0, io.EOF
	case c.peerGone:
		return 0, ErrPeerGone
	default:
		return 0, nil
	}
	part, offset := ringSpan(p, c.own.Received, waiting)
	if _, err := c.in.ReadAt(part, offset); errors.Is(err, io.EOF) {
		return 0, fmt.Errorf("%w: shorter than its header says", ErrInvalid)
	} else if err != nil {
		return 0, err
	}
	c.own.Received += uint64(len(part))
	c.wroteLast = false
	return len(part), c.publishLocked()
}

func (c *Conn) sendLocked(p []byte) (int, error) {
	free := ringSize - (c.own.Sent - c.peer.Received)
	switch {
	case c.own.DoneWriting, c.peer.Closed:
		return 0, io.ErrClosedPipe
	case c.peerGone:
		return 0, ErrPeerGone
	case free == 0:
		return 0, nil
	}
	part, offset := ringSpan(p, c.own.Sent, free)
	if _, err := c.out.WriteAt(part, offset); err != nil {
		return 0, err
	}
	c.own.Sent += uint64(len(part))
	c.wroteLast = true
	return len(part), c.publishLocked()
}

// ringSpan cuts p to at most limit bytes that lie together in the ring at the
// given stream position, and returns their offset in the file.
func ringSpan(p []byte, position, limit uint64) ([]byte, int64) {
	at := position % ringSize
	return p[:min(uint64(len(p)), limit, ringSize-at)], ringOffset + int64(at) //nolint:gosec // at < ringSize
}

func (c *Conn) publishLocked() error {
	_, err := c.out.WriteAt(c.own.encode(), 0)
	return err
}

// CloseWrite ends the outgoing stream; the other side reads [io.EOF].
func (c *Conn) CloseWrite() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.own.Closed {
		return c.describe("close", net.ErrClosed)
	}
	c.own.DoneWriting = true
	c.wakeLocked()
	return c.describe("close", c.publishLocked())
}

// Close ends the call. The other side can still read what was written.
func (c *Conn) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.own.Closed {
		return c.describe("close", net.ErrClosed)
	}
	c.own.DoneWriting, c.own.Closed = true, true
	c.heartbeat.Stop()
	c.wakeLocked()
	broken := c.refreshLocked() != nil
	err := errors.Join(c.publishLocked(), c.out.Close(), c.in.Close())
	c.release(broken || c.peerGone || c.peer.Closed)
	return c.describe("close", err)
}

// LocalAddr returns the mailbox directory.
func (c *Conn) LocalAddr() net.Addr { return c.addr }

// RemoteAddr returns the mailbox directory.
func (c *Conn) RemoteAddr() net.Addr { return c.addr }

// SetDeadline implements [net.Conn].
func (c *Conn) SetDeadline(t time.Time) error {
	return errors.Join(c.SetReadDeadline(t), c.SetWriteDeadline(t))
}

// SetReadDeadline implements [net.Conn].
func (c *Conn) SetReadDeadline(t time.Time) error { return c.setDeadline(&c.readDeadline, t) }

// SetWriteDeadline implements [net.Conn].
func (c *Conn) SetWriteDeadline(t time.Time) error { return c.setDeadline(&c.writeDeadline, t) }

func (c *Conn) setDeadline(deadline *time.Time, t time.Time) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.own.Closed {
		return c.describe("set", net.ErrClosed)
	}
	*deadline = t
	c.wakeLocked()
	return nil
}

// describe wraps an error as the net package does, which leaves io.EOF bare.
func (c *Conn) describe(op string, err error) error {
	if err == nil || errors.Is(err, io.EOF) {
		return err
	}
	return &net.OpError{Op: op, Net: c.addr.Network(), Addr: c.addr, Err: err}
}
