// Package mailbox accepts calls that sandboxes place as files in a directory.
// The format is described in bsk/client/mailbox.
//
// The directory is untrusted. The listener reaches it through an [os.Root],
// reads only regular files that name their own call, writes only files that it
// created, and removes only names of the format's own pattern. Whatever the
// sandbox does, the listener holds at most [MaxConns] calls open, each with
// three descriptors and about 1 MiB of disk, and examines at most 512 other
// names in each tenth of a second. It cannot stop a sandbox from filling the
// disk with files of its own.
package mailbox

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"sync"

	wire "bsk/client/mailbox"
)

// MaxConns is how many calls may be open at once through a mailbox. Others wait.
//
//bsk:limit quota
const MaxConns = 32

type listener struct {
	root     *os.Root
	marker   io.Closer
	answered chan net.Conn // has room for every open call, so sends never block
	closing  chan struct{}
	stopped  chan struct{}
	once     sync.Once

	mu   sync.Mutex
	open map[wire.ID]*wire.Conn
}

// Listen accepts calls in dir, which must exist and not be a link. As with a
// socket, closing the listener leaves accepted connections open.
func Listen(dir string) (net.Listener, error) {
	root, err := openDirectory(filepath.Clean(dir))
	if err != nil {
		return nil, fmt.Errorf("listen on mailbox: %w", err)
	}
	return listen(root, watch(dir))
}

// openDirectory refuses a link, with which a sandbox that may write the parent
// could send the listener elsewhere.
func openDirectory(dir string) (*os.Root, error) {
	named, err := os.Lstat(dir)
	if err != nil {
		return nil, err
	}
	if !named.IsDir() {
		return nil, fmt.Errorf("%s is a link or a file, not a directory", dir)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	if opened, err := root.Stat("."); err != nil || !os.SameFile(named, opened) {
		return nil, errors.Join(fmt.Errorf("%s changed while it was opened", dir), err, root.Close())
	}
	return root, nil
}

func listen(root *os.Root, changes watcher) (net.Listener, error) {
	marker, err := wire.Announce(root)
	if err != nil {
		changes.close()
		return nil, fmt.Errorf("listen on mailbox %s: %w", root.Name(), errors.Join(err, root.Close()))
	}
	l := &listener{
		root:     root,
		marker:   marker,
		answered: make(chan net.Conn, MaxConns),
		closing:  make(chan struct{}),
		stopped:  make(chan struct{}),
		open:     make(map[wire.ID]*wire.Conn),
	}
	go l.serve(changes)
	return l, nil
}

func (l *listener) Accept() (net.Conn, error) {
	select {
	case c := <-l.answered:
		return c, nil
	case <-l.closing:
		return nil, net.ErrClosed
	}
}

func (l *listener) Addr() net.Addr { return wire.Addr(l.root.Name()) }

func (l *listener) Close() error {
	err := net.ErrClosed
	l.once.Do(func() {
		close(l.closing)
		<-l.stopped
		l.hangUpOnUnaccepted()
		err = errors.Join(l.marker.Close(), l.root.Close())
	})
	return err
}

func (l *listener) hangUpOnUnaccepted() {
	for {
		select {
		case c := <-l.answered:
			_ = c.Close()
		default:
			return
		}
	}
}

// answer hands the call to Accept, or leaves it waiting if there is no room.
func (l *listener) answer(id wire.ID) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.open) >= MaxConns {
		return errFull
	}
	c, err := wire.Answer(l.root, id)
	if err != nil {
		return err
	}
	l.open[id] = c
	l.answered <- &conn{Conn: c, forget: sync.OnceFunc(func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.open, id)
	})}
	return nil
}

var errFull = errors.New("too many open calls")

func (l *listener) openCall(id wire.ID) *wire.Conn {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.open[id]
}

// conn gives its place back when it is closed.
type conn struct {
	*wire.Conn
	forget func()
}

func (c *conn) Close() error {
	defer c.forget()
	return c.Conn.Close()
}
