// Standin plays bsk in the service tests. It is either the daemon,
//
//	standin serve ARGUMENT...
//
// or the command line, given a service.Config:
//
//	standin VERB JSON
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"bsk/daemon/service"
)

func main() {
	var err error
	if os.Args[1] == "serve" {
		err = service.Run(context.Background(), serve)
	} else {
		err = control(context.Background(), os.Args[1], os.Args[2])
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// serve reports how it was started, and falls ill when the test says so.
func serve(ctx context.Context) error {
	home := os.Getenv("BSK_HOME")
	report, err := json.Marshal(map[string]any{"PID": os.Getpid(), "Arguments": os.Args[1:], "StateDir": os.Getenv("BSK_STATE_DIR")})
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(home, "report"), report, 0o600); err != nil {
		return err
	}
	err = service.Notify(ctx, func(context.Context) error {
		if _, err := os.Stat(filepath.Join(home, fmt.Sprint("ill.", os.Getpid()))); err == nil {
			return errors.New("ill")
		}
		return nil
	})
	<-ctx.Done()
	return err
}

func control(ctx context.Context, verb, encoded string) error {
	var config service.Config
	if err := json.Unmarshal([]byte(encoded), &config); err != nil {
		return err
	}
	s, err := service.New(ctx, config)
	if err != nil {
		return err
	}
	switch verb {
	case "find":
		_, err := service.Find(ctx, config.Home)
		return err
	case "status":
		status, err := s.Status(ctx)
		fmt.Print(status.State)
		return err
	case "linger":
		advice, err := s.LingerAdvice()
		fmt.Print(advice)
		return err
	}
	return map[string]func(context.Context) error{
		"install": s.Install, "uninstall": s.Uninstall, "start": s.Start, "stop": s.Stop,
		"restart": func(ctx context.Context) error { return errors.Join(s.Stop(ctx), s.Start(ctx)) },
	}[verb](ctx)
}
