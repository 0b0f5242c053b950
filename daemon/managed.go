package daemon

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"strconv"

	"bsk/client"
	"bsk/daemon/internal/watch"
	"bsk/daemon/service"
	"bsk/internal/dirs"
)

const defaultPort = 52800

// RunAsService is Run for a service manager. Without a port it keeps to that of the last run.
func RunAsService(ctx context.Context, options Options, port *int) error {
	return service.Run(ctx, func(ctx context.Context) error {
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		go notifyWhenReady(ctx, options.Dirs)
		if port != nil {
			options.Port = *port
			return Run(ctx, options)
		}
		// A server's port is part of its public address, and never follows the local link's.
		if last, err := readLink(options.Dirs); err == nil && options.Server == nil {
			options.Port = last.Port
			if err := Run(ctx, options); client.ReasonOf(err) != reasonPortUnavailable {
				return err
			}
		}
		options.Port = defaultPort
		return Run(ctx, options)
	})
}

// notifyWhenReady judges the daemon as a client would: by whether it answers.
func notifyWhenReady(ctx context.Context, d dirs.Dirs) {
	answers := func(ctx context.Context) error {
		status, err := dialer(d).Status(ctx, client.BrowserWait{})
		if err == nil && status.PID != os.Getpid() {
			return errors.New("another daemon answers")
		}
		return err
	}
	if poll(ctx, answers) == nil {
		if err := service.Notify(ctx, answers); err != nil {
			slog.Error("tell the service manager that the daemon is ready", "error", err)
		}
	}
}

// poll returns when check succeeds, or with its last error when ctx ends.
func poll(ctx context.Context, check func(context.Context) error) error {
	for {
		if err := check(ctx); err == nil || watch.Sleep(ctx, pollInterval) != nil {
			return err
		}
	}
}

// Answering returns the process id of the daemon of d, or zero.
func Answering(ctx context.Context, d dirs.Dirs) int { return statusOf(ctx, d).PID }

// statusOf asks on the shared socket, which admits root too.
func statusOf(ctx context.Context, d dirs.Dirs) client.Status {
	status, _ := client.New(client.Config{Home: d.Home, RestartWait: -1}).Status(ctx, client.BrowserWait{})
	return status
}

// StartService starts a service, and returns once its daemon answers. A daemon that was started by
// hand would keep the service's from starting, so stopOther is called first.
func StartService(ctx context.Context, d dirs.Dirs, s *service.Service, stopOther func() error) error {
	status, err := s.Status(ctx)
	if err != nil {
		return err
	}
	if status.State != service.Running && status.State != service.Starting {
		if err := stopOther(); err != nil {
			return err
		}
		if err := s.Start(ctx); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, controlTimeout)
	defer cancel()
	return poll(ctx, func(ctx context.Context) error {
		if Answering(ctx, d) != 0 {
			return nil
		}
		return client.Errorf(client.Local, "service %s was started, but its daemon does not answer", status.Name).
			WithHint("see `bsk service status` and `bsk logs`")
	})
}

// CheckPort fails if a service could not listen on the port. Its manager would only keep retrying.
func CheckPort(ctx context.Context, d dirs.Dirs, port *int) error {
	if status := statusOf(ctx, d); status.PID != 0 && (port == nil || *port == status.WSPort) {
		return nil // the daemon that has it is about to make way
	}
	candidates := []int{defaultPort}
	if port != nil {
		candidates = []int{*port}
	} else if last, err := readLink(d); err == nil {
		candidates = []int{last.Port, defaultPort}
	}
	var err error
	for _, candidate := range candidates {
		var listener net.Listener
		if listener, err = net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(candidate))); err == nil {
			return listener.Close()
		}
	}
	return client.Errorf(client.Local, "the port is taken or reserved: %v", err).WithReason(reasonPortUnavailable).
		WithHint("choose another with `bsk service install --port N`, or 0 for any; the extension follows")
}

// ServiceOf returns the service that is installed for d, or nil.
func ServiceOf(ctx context.Context, d dirs.Dirs) (*service.Service, error) {
	s, err := service.Find(ctx, d.Home)
	if err != nil && !errors.Is(err, service.ErrNotInstalled) {
		return nil, fmt.Errorf("look for a service: %w", err)
	}
	return s, nil
}

// ExplainService gives an error of the service manager its reason and its cure.
func ExplainService(err error) error {
	switch {
	case errors.Is(err, service.ErrNoManager):
		return client.AsError(err).WithReason("no_service_manager").
			WithHint("run `bsk daemon start --foreground` under your own supervisor, or, with no service installed, `bsk daemon start`")
	case errors.Is(err, service.ErrNotInstalled):
		return client.AsError(err).WithReason("service_not_installed").WithHint("run `bsk service install`")
	default:
		return err
	}
}
