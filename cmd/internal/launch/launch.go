package launch

import (
	"cmp"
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
	ctx, cancel := context.WithTimeoutCause(ctx, connectTimeout,
		client.Errorf(client.Timeout, "the browser runs, but its extension did not connect within %s", connectTimeout).
			WithHint("a policy may bar unpacked extensions; end it with `%s`, and see `bsk logs`", command.ForProfile("close", p.Name)))
	defer cancel()
	var unreachable error
	connected := func() bool {
		var all []client.Browser
		all, unreachable = c.Browsers(ctx, client.BrowserWait{})
		if i := slices.IndexFunc(all, func(b client.Browser) bool { return b.Profile == p.Name }); i >= 0 {
			browser = all[i]
		}
		return browser.Profile != "" || unreachable != nil
	}
	starting, err := p.awaitTurn(ctx, connected)
	var recipe Recipe
	if starting != nil {
		defer starting.Close()
		if recipe, err = p.recipe(headless); err == nil {
			err = p.start(ctx, recipe, warn, connected)
		}
	}
	if err = cmp.Or(context.Cause(ctx), err, unreachable); err == nil && starting != nil {
		err = p.write(Record{Recipe: recipe, ID: browser.InstanceID, Label: browser.Label})
	}
	return browser, starting != nil, cmp.Or(err, command.CheckVersion(browser))
}

// MayLackWindow reports whether the daemon may have started the browser, which then has no window for the person.
func (p Profile) MayLackWindow() bool {
	record, _ := p.record()
	return record != nil && !record.Headless
}

// CheckBrowser fails if there is no browser that Launch could start.
func (p Profile) CheckBrowser() error {
	_, err := p.program()
	return err
}

func (p Profile) keeperArgs() []string {
	return []string{"browser", "keep", "--json", "--profile", p.Name}
}

// start starts a keeper, and waits for done.
func (p Profile) start(ctx context.Context, recipe Recipe, warn func(string, ...any), done func() bool) error {
	args := p.keeperArgs()
	if recipe.Headless {
		args = append(args, "--headless")
	} else if runtime.GOOS == "linux" && recipe.Env["DISPLAY"]+recipe.Env["WAYLAND_DISPLAY"] == "" {
		return client.Errorf(client.Local, "there is no display to show a browser on").WithHint("add --headless, or set DISPLAY")
	}
	if isElevated() {
		warn("warning: %s", elevatedWarning)
	}
	keeper, err := detach.Self(args, append(p.Host.Environment(), "BSK_BROWSER="+recipe.Program), p.logPath())
	for err == nil && !done() {
		select {
		case <-time.After(connectPoll):
		case <-keeper.Exited:
			err = failure(keeper)
		case <-ctx.Done():
			err = context.Cause(ctx)
		}
	}
	return err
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
