package daemon

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"path/filepath"
	"sync"
	"time"

	"bsk/client"
	"bsk/daemon/internal/pipeline"
	"bsk/daemon/internal/remote"
	"bsk/extension/protocol"
	"bsk/internal/command"
	"bsk/sidecar"
)

// ServerConfig configures server mode.
type ServerConfig = remote.Config

// pairing runs the commands that let browsers in and put them out.
type pairing struct {
	*daemon
	// devices opens on first use: a local daemon can revoke, but need not fail over that file.
	devices func() (*remote.Devices, error)
}

// servePairing registers the pairing commands and, in server mode, opens the port for remote browsers.
func (d *daemon) servePairing() (closeServer func(), _ error) {
	p := pairing{d, sync.OnceValues(func() (*remote.Devices, error) { return remote.OpenDevices(filepath.Join(d.State, "devices.json")) })}
	pipeline.Handle(d.pipeline, command.DaemonPair, p.pair)
	pipeline.Handle(d.pipeline, command.DaemonDevices, p.list)
	pipeline.Handle(d.pipeline, command.DaemonRevoke, p.revoke)
	if d.Server == nil {
		return func() {}, nil
	}
	devices, err := p.devices()
	if err != nil {
		return nil, err
	}
	listener, err := d.Server.NewListener(d.Port, d.log)
	if err != nil {
		return nil, client.Errorf(client.Local, "cannot serve browsers: %v", err).WithReason(reasonPortUnavailable).
			WithHint("check --listen and --port")
	}
	d.serverPort = listener.Addr().(*net.TCPAddr).Port
	d.Port = d.portBesideServer()
	left := func(device remote.Device) { p.endSessions(device, "the person disconnected its browser") }
	web := &http.Server{
		Handler:     d.admitTrusted(&remote.Server{Config: *d.Server, Hub: d.hub, Devices: devices, Left: left}),
		ReadTimeout: remote.HandshakeTimeout, WriteTimeout: remote.HandshakeTimeout, MaxHeaderBytes: 64 << 10,
		// Any scanner on the internet causes TLS errors.
		ErrorLog: slog.NewLogLogger(d.log.Handler(), slog.LevelDebug),
	}
	go func() { _ = web.Serve(listener) }()
	d.log.Info("serving remote browsers", "listen", listener.Addr(), "public_url", d.Server.PublicURL)
	return func() { _ = web.Close() }, nil
}

// portBesideServer is the local link's port once the server has taken --port: the last one if that
// is free, or else any. Unpacked extensions follow.
func (d *daemon) portBesideServer() int {
	last, _ := readLink(d.Dirs)
	probe, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", last.Port))
	if err != nil {
		return 0
	}
	_ = probe.Close()
	return last.Port
}

func (p pairing) pair(context.Context, *pipeline.Call, client.None) (none command.PairingLink, _ error) {
	if p.Server == nil {
		file, err := readLink(p.Dirs)
		return command.PairingLink{Link: fmt.Sprintf("ws://127.0.0.1:%d/#%s%s", p.Port, protocol.LocalPairing, file.Key)}, err
	}
	devices, err := p.devices()
	if err != nil {
		return none, err
	}
	secret, expires, err := devices.Invite(p.Server.Pairing)
	return command.PairingLink{Link: p.Server.PublicURL + "#" + secret, ExpiresAt: expires.UTC().Truncate(time.Second)}, err
}

func (p pairing) list(context.Context, *pipeline.Call, client.None) ([]command.Device, error) {
	devices, err := p.devices()
	if err != nil {
		return nil, err
	}
	list := []command.Device{}
	for _, d := range devices.List() {
		expires := d.ExpiresAt.UTC().Truncate(time.Second)
		list = append(list, command.Device{DeviceID: d.ID, BrowserID: d.BrowserID, Label: d.Label, ExpiresAt: expires})
	}
	return list, nil
}

func (p pairing) revoke(_ context.Context, _ *pipeline.Call, params command.RevokeParams) (none command.Revoked, _ error) {
	if params.All == (params.ID != "") {
		return none, client.Errorf(client.InvalidParams, "give either a device id or --all").WithHint("see `bsk daemon devices`")
	}
	devices, err := p.devices()
	if err != nil {
		return none, err
	}
	revoked := make([]remote.Device, 1)
	if params.All {
		revoked, err = devices.RevokeAll()
	} else {
		revoked[0], err = devices.Revoke(params.ID)
	}
	if err != nil {
		return none, err
	}
	result := command.Revoked{DeviceIDs: []string{}}
	for _, device := range revoked {
		p.endSessions(device, "its browser's authorization was revoked")
		result.DeviceIDs = append(result.DeviceIDs, device.ID)
	}
	return result, nil
}

// endSessions ends the sessions of a device that will not be back. Its extension closes their windows.
func (p pairing) endSessions(device remote.Device, reason string) {
	p.hub.Drop(device.BrowserID)
	p.sessions.Holds.Forget(device.BrowserID)
	for _, s := range p.sessions.Visible(sidecar.Host) {
		if s.Channel.Browser == device.BrowserID {
			p.sessions.Abandon(s, reason)
		}
	}
	p.log.Info("device revoked", "device", device.ID, "reason", reason)
}
