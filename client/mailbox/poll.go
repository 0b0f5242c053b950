package mailbox

import (
	"errors"
	"fmt"
	"net"
	"os"
	"time"
)

const (
	heartbeatInterval = 500 * time.Millisecond
	// Beats are counted, not timed, so that a suspended machine, where both
	// sides stop together, does not look like a death.
	maxMissedBeats = 10
	slowestPoll    = 25 * time.Millisecond
	// A call that has carried less than this is a request and a reply, and no stream.
	streamBytes = 64 << 10
)

// pollDelay keeps the latency that polling adds to a small share of the time
// already waited: a busy stream runs at full speed and an idle one is cheap.
func pollDelay(idle time.Duration) time.Duration {
	// Most commands end within seconds, and should not end later for it.
	return min(max(min(idle/16, 4*time.Millisecond), idle/1000, 100*time.Microsecond), slowestPoll)
}

// await repeats step, under c.mu, until it moves bytes or fails.
func (c *Conn) await(deadline *time.Time, step func() (int, error)) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for {
		if c.own.Closed {
			return 0, net.ErrClosed
		}
		delay := pollDelay(time.Since(c.lastProgress))
		if c.expectsWake() {
			delay = slowestPoll // polling would only take the processor from the browser
		}
		if !deadline.IsZero() {
			if delay = min(delay, time.Until(*deadline)); delay <= 0 {
				return 0, os.ErrDeadlineExceeded
			}
		}
		if err := c.refreshLocked(); err != nil {
			return 0, err
		}
		if n, err := step(); n > 0 || err != nil {
			// Progress one way makes progress the other way likely.
			c.lastProgress = time.Now()
			c.wakeLocked()
			return n, err
		}
		changed := c.changed
		c.mu.Unlock()
		select {
		case <-changed:
		case <-time.After(delay):
		}
		c.mu.Lock()
	}
}

// expectsWake is false while a caller waits for the first answer to what it wrote, which no hang-up follows.
func (c *Conn) expectsWake() bool {
	return (c.isWoken || c.seesHangUp && !c.wroteLast) && c.own.Sent+c.own.Received < streamBytes
}

// Wake has the calls that wait look at the other side's file now, and poll less from then on.
func (c *Conn) Wake() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.isWoken = true
	c.wakeLocked()
}

func (c *Conn) wakeLocked() {
	close(c.changed)
	c.changed = make(chan struct{})
}

// refreshLocked learns the peer's state, believing only what is possible.
func (c *Conn) refreshLocked() error {
	// Liveness comes first, so that a dead peer's header is its final one.
	if c.peerLocks && !c.peerGone {
		c.peerGone = !lockedByOwner(c.in)
	}
	next, err := readHeader(c.in)
	if errors.Is(err, errIncomplete) {
		return nil
	}
	if err != nil {
		return err
	}
	if next.ID != c.own.ID ||
		next.Sent < c.peer.Sent || next.Sent-c.own.Received > ringSize ||
		next.Received < c.peer.Received || next.Received > c.own.Sent {
		return fmt.Errorf("%w: impossible header", ErrInvalid)
	}
	if next != c.peer {
		c.peer, c.missedBeats = next, 0
	}
	return nil
}

// beat shows that this side is alive, and notes when the other is silent.
func (c *Conn) beat() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.own.Closed {
		return
	}
	c.own.Heartbeat++
	c.missedBeats++
	// Read and Write meet the same errors, and have a caller to tell.
	_ = c.publishLocked()
	_ = c.refreshLocked()
	if !c.peerLocks && c.missedBeats >= maxMissedBeats {
		c.peerGone = true
	}
	c.heartbeat.Reset(heartbeatInterval)
}
