// Package daemon wires the daemon together, and starts and stops it. It is not a stable API.
package daemon

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"strconv"
	"sync/atomic"
	"time"

	"golang.org/x/net/netutil"

	"bsk/client"
	"bsk/client/socket"
	"bsk/client/wire"
	"bsk/daemon/internal/handlers"
	"bsk/daemon/internal/instance"
	"bsk/daemon/internal/link"
	"bsk/daemon/internal/overview"
	"bsk/daemon/internal/pipeline"
	"bsk/daemon/internal/server"
	"bsk/daemon/internal/session"
	"bsk/daemon/internal/sidecars"
	"bsk/internal/command"
	"bsk/internal/dirs"
	"bsk/sidecar"
	"bsk/sidecar/endpoint"
)

// Options configure a daemon.
type Options struct {
	dirs.Dirs
	// Port is the loopback port for the extension. Zero takes any free one.
	Port int
	// SessionIdle ends a session, and DaemonIdle the daemon, after so long without use. Zero is never, and nil the default.
	SessionIdle *time.Duration
	DaemonIdle  time.Duration
	// Server, if set, puts the daemon in server mode. Port is then the server's.
	Server *ServerConfig
	// Echo, if set, gets a copy of the log.
	Echo io.Writer
	// Launcher, if set, starts dedicated browsers when agents need them.
	Launcher link.Launcher
}

// DedicatedProfile is what a launcher tells of a profile.
type DedicatedProfile = link.Profile

type daemon struct {
	Options
	log      *slog.Logger
	started  time.Time
	hub      *link.Hub
	sessions *session.Manager
	pipeline *pipeline.Pipeline
	clients  *server.Server
	sidecars *sidecars.Registry
	// serverPort is zero in local mode. In server mode, Port becomes that of the local link.
	serverPort int
	// lastUse is when a command last arrived, in nanoseconds since started.
	lastUse atomic.Int64
}

// Run runs a daemon until ctx ends, it is told to stop, or it has been idle for too long.
func Run(ctx context.Context, options Options) error {
	self, err := instance.Lock(options.Dirs)
	if err != nil {
		return err
	}
	defer self.Release()
	log, closeLog, err := openLog(options)
	if err != nil {
		return err
	}
	defer closeLog()

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	d := newDaemon(options, log, stop)
	closeRules, err := d.loadRules()
	if err != nil {
		return err
	}
	defer closeRules()
	closeStores, err := d.openStores()
	if err != nil {
		return err
	}
	defer closeStores()
	closeServer, err := d.servePairing()
	if err != nil {
		return err
	}
	defer closeServer()
	closeLink, err := d.serveBrowsers()
	if err != nil {
		return err
	}
	defer closeLink()
	if err := d.serveClients(ctx, self); err != nil {
		return err
	}
	log.Info("daemon started", "version", wire.Version, "pid", os.Getpid(), "port", d.Port, "home", d.Home)

	d.awaitIdle(ctx)
	stop()
	d.clients.Wait()
	d.sidecars.Close()
	log.Info("daemon stopped")
	return nil
}

func newDaemon(options Options, log *slog.Logger, stop func()) *daemon {
	d := &daemon{Options: options, log: log, started: time.Now()}
	d.hub = &link.Hub{Log: log, Dedicated: link.Dedicated{Launcher: options.Launcher}}
	if _, err := os.Stat(d.Extension()); err == nil || options.Server != nil {
		d.hub.Dedicated.OthersBy = d.started.Add(link.ReconnectWait)
	}
	d.sessions = &session.Manager{Hub: d.hub, Log: log, IdleLimit: options.SessionIdle}
	d.pipeline = pipeline.New(d.hub, d.sessions, log)
	d.hub.Observer = overview.New(d.pipeline)
	d.sessions.Gate = &d.pipeline.Services
	handlers.Register(d.pipeline, handlers.Daemon{Describe: d.describe, Stop: stop})
	pipeline.Handle(d.pipeline, command.DaemonStats, d.stats)
	d.clients = &server.Server{Log: log, ControlSocket: d.ControlSocket()}
	d.clients.Handle = func(ctx context.Context, exchange server.Exchange) (any, *client.Error) {
		d.lastUse.Store(int64(time.Since(d.started)))
		return d.pipeline.Serve(ctx, exchange)
	}
	d.clients.Served = releaseMemoryAtRest(d.clients.Connections)
	return d
}

// maxLinkConnections is how many connections the browsers' port takes, so that other users cannot use up our descriptors.
//
//bsk:limit quota
const maxLinkConnections = 256

func (d *daemon) serveBrowsers() (closeLink func(), _ error) {
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(d.Port)))
	if err != nil {
		return nil, client.Errorf(client.Local, "port %d is taken or reserved: %v", d.Port, err).WithReason(reasonPortUnavailable).
			WithHint("choose another with `bsk daemon start --port N`, or 0 for any; the extension follows")
	}
	d.Port = listener.Addr().(*net.TCPAddr).Port
	key, err := publishLink(d.Dirs, d.Port)
	if err != nil {
		_ = listener.Close()
		return nil, err
	}
	web := &http.Server{
		Handler:           d.admitTrusted(link.Local{Hub: d.hub, Port: d.Port, Key: key}),
		ReadHeaderTimeout: 5 * time.Second, IdleTimeout: 5 * time.Second, MaxHeaderBytes: 64 << 10,
	}
	go func() { _ = web.Serve(netutil.LimitListener(listener, maxLinkConnections)) }()
	return func() {
		_ = web.Close()
		d.hub.Close()
	}, nil
}

func (d *daemon) serveClients(ctx context.Context, self *instance.Instance) error {
	if err := self.Listen(d.Home); err != nil {
		return err
	}
	info := endpoint.Info{PID: os.Getpid(), WSPort: cmp.Or(d.serverPort, d.Port), Version: wire.Version, StartedAtEpochSecs: d.started.Unix()}
	if err := self.Home.Announce(info); err != nil {
		return err
	}
	d.serveSidecars(ctx)
	d.clients.Serve(ctx, self.Control, sidecar.OnControlSocket)
	d.clients.Serve(ctx, self.Home.Listener, sidecar.OnSharedSocket)
	return nil
}

func (d *daemon) describe() client.Status {
	return client.Status{
		DaemonVersion: wire.Version, ProtocolVersion: strconv.Itoa(wire.Protocol), PID: os.Getpid(),
		UptimeSecs: int64(time.Since(d.started).Seconds()), WSPort: cmp.Or(d.serverPort, d.Port), SockPath: socket.Address(d.SharedSocket()),
	}
}

// awaitIdle returns when ctx ends, or when nothing has used the daemon for DaemonIdle. A connected
// browser or a sidecar counts as use: a sandbox could not start the daemon again.
func (d *daemon) awaitIdle(ctx context.Context) {
	var ticks <-chan time.Time
	if d.DaemonIdle > 0 {
		ticks = time.Tick(max(d.DaemonIdle/10, 10*time.Millisecond))
	}
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		now := time.Since(d.started)
		sidecars, _ := d.sidecars.List()
		if d.clients.Connections()+len(sidecars) > 0 || len(d.hub.Browsers(ctx, 0)) > 0 || len(d.sessions.Visible(sidecar.Host)) > 0 {
			d.lastUse.Store(int64(now))
		} else if now-time.Duration(d.lastUse.Load()) >= d.DaemonIdle {
			d.log.Info("daemon idle", "for", d.DaemonIdle)
			return
		}
	}
}
