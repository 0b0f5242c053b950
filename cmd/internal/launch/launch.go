package launch

import (
	"context"
	"encoding/json"
	"runtime"
	"slices"
	"strings"
	"time"

	"bsk/client"
	"bsk/daemon"
	"bsk/internal/command"
	"bsk/internal/detach"
	"bsk/internal/printable"
)

const (
	connectTimeout = time.Minute
	connectPoll    = 25 * time.Millisecond
)

// Launch starts the browser for the person, unless it runs, and waits until it has connected.
func (p Profile) Launch(
	ctx context.Context, c *client.Client, headless bool, warn func(string, ...any),
) (browser client.Browser, started bool, _ error) {
	if _, err := daemon.InstallExtension(p.Host, p.Name); err != nil {
		return browser, false, err
	}
	starting, err := p.lockStart(ctx)
	if err != nil {
		return browser, false, err
	}
	defer starting.Close()
	if running, err := p.running(); err != nil {
		return browser, false, err
	} else if running {
		browser, err = p.awaitConnection(ctx, c, nil)
		return browser, false, err
	}
	recipe, err := p.recipe(headless)
	if err != nil {
		return browser, false, err
	}
	keeper, err := p.startKeeper(recipe, warn)
	if err == nil {
		browser, err = p.awaitConnection(ctx, c, keeper)
	}
	if err == nil {
		err = p.write(Record{Recipe: recipe, ID: browser.InstanceID, Label: browser.Label})
	}
	return browser, true, err
}

// CheckBrowser fails if there is no browser that Launch could start.
func (p Profile) CheckBrowser() error {
	_, err := p.program()
	return err
}

func (p Profile) keeperArgs() []string {
	return []string{"browser", "keep", "--json", "--profile", p.Name}
}

func (p Profile) startKeeper(recipe Recipe, warn func(string, ...any)) (*detach.Process, error) {
	args := p.keeperArgs()
	if recipe.Headless {
		args = append(args, "--headless")
	} else if runtime.GOOS == "linux" && recipe.Env["DISPLAY"]+recipe.Env["WAYLAND_DISPLAY"] == "" {
		return nil, client.Errorf(client.Local, "there is no display to show a browser on").WithHint("add --headless, or set DISPLAY")
	}
	if isRoot() {
		warn("warning: as root the browser runs with --no-sandbox, without its own protection against pages")
	}
	return detach.Self(args, append(p.Host.Environment(), "BSK_BROWSER="+recipe.Program), p.logPath())
}

// awaitConnection waits for the profile's extension. keeper is nil if the browser was running already.
func (p Profile) awaitConnection(ctx context.Context, c *client.Client, keeper *detach.Process) (none client.Browser, _ error) {
	var exited <-chan struct{}
	if keeper != nil {
		exited = keeper.Exited
	}
	timeout := time.After(connectTimeout)
	for {
		connected, err := c.Browsers(ctx, client.BrowserWait{})
		if err != nil {
			return none, err
		}
		if i := slices.IndexFunc(connected, func(b client.Browser) bool { return b.Profile == p.Name }); i >= 0 {
			return connected[i], nil
		}
		select {
		case <-time.After(connectPoll):
		case <-exited:
			return none, failure(keeper)
		case <-timeout:
			return none, client.Errorf(client.Timeout, "the browser runs, but its extension did not connect within %s", connectTimeout).
				WithHint("a policy may bar unpacked extensions; end it with `%s`, and see `bsk logs`", command.ForProfile("close", p.Name))
		}
	}
}

// failure says why a keeper has ended: its own error if it has one, or else the browser's last words.
func failure(keeper *detach.Process) error {
	output, own := keeper.Output(), new(client.Error)
	if start := strings.LastIndex("\n"+output, "\n{\n"); start >= 0 && json.Unmarshal([]byte(output[start:]), own) == nil {
		return own
	}
	lines := strings.Split(output, "\n")
	words := printable.Clip(strings.Join(lines[max(0, len(lines)-3):], " / "), 600)
	return client.Errorf(client.Local, "the browser ended before it connected: %s", words).
		WithReason("browser_exited").WithHint("BSK_BROWSER chooses another browser; --headless needs no display")
}
