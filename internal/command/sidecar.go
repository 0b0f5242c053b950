package command

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"path/filepath"
	"strings"

	"bsk/client"
)

// WhoAmI shows the caller as the daemon sees it.
var WhoAmI = define(Spec{
	Name: "whoami", Group: Setup, Access: Daemon, Example: "whoami", Summary: "Show how the daemon sees you",
}, func(out *Printer, _ client.None, r client.Identity) {
	rows := [][]any{{"principal", r.Principal}, {"via", r.Via}}
	if r.UID != nil {
		rows = append(rows, []any{"host uid", *r.UID})
	}
	if r.PID != 0 {
		namespace := map[bool]string{true: "the daemon's", false: "another"}[r.SamePIDNamespace]
		rows = append(rows, []any{"host pid", fmt.Sprintf("%d (%s)", r.PID, cmp.Or(r.Program, "unknown"))}, []any{"pid namespace", namespace})
	}
	if r.ContainerID != "" {
		rows = append(rows, []any{"container", r.ContainerID})
	}
	tabs := map[bool]string{true: "may read", false: "must borrow"}[r.ReadsUserTabs]
	out.Table(append(rows, []any{"policy", r.Policy}, []any{"user tabs", tabs}))
})

// SidecarName names a sidecar.
type SidecarName struct {
	Name string `json:"name" arg:"NAME" required:"true" max:"64" help:"letters, digits, dots, dashes and underscores"`
}

// SidecarParams are the parameters of SidecarAdd.
type SidecarParams struct {
	SidecarName
	Dir     string `json:"dir,omitempty"     help:"the directory that the sandbox gets as BSK_HOME; default: one in the state directory"`
	UID     *int   `json:"uid,omitempty"     min:"0" help:"also admit this user, by its id on the host"`
	Policy  string `json:"policy,omitempty"  enum:"standard,open,read-only" help:"the sidecar's preset"`
	TCP     string `json:"tcp,omitempty"     help:"listen for a relay on this [HOST:]PORT, loopback by default, instead of a socket"`
	Mailbox bool   `json:"mailbox,omitempty" help:"take calls as files in --dir, for a sandbox that allows no sockets"`
}

// Sidecar describes a named endpoint.
type Sidecar struct {
	Name      string `json:"name"`
	Principal string `json:"principal"`
	Via       string `json:"via"` // "socket", "relay" or "mailbox"
	Dir       string `json:"dir,omitempty"`
	Address   string `json:"address,omitempty"`
	UID       *int   `json:"uid,omitempty"`
	Policy    string `json:"policy"`
	Sessions  int    `json:"sessions"`
	// Problem says why the endpoint is not open.
	Problem string `json:"problem,omitempty"`
	// Relay is the value of BSK_RELAY. It is handed out once, when the sidecar is added.
	Relay string `json:"relay,omitempty"`
}

// SidecarAdd opens a named endpoint.
var SidecarAdd = define(Spec{
	Name: "sidecar add", Group: Setup, Access: Admin, Example: "sidecar add builder --uid 1000",
	Summary: "Give a sandbox an endpoint and a principal of its own",
	Detail:  "The endpoint lasts until `sidecar remove`. Adding it again with the same flags changes nothing, and prints the same lines.",
}, printSidecar)

func init() {
	SidecarAdd.Runs(func(ctx context.Context, env *Env, p SidecarParams) (_ Sidecar, err error) {
		if p.Dir != "" {
			if p.Dir, err = filepath.Abs(p.Dir); err != nil {
				return Sidecar{}, err
			}
		}
		return SidecarAdd.Call(ctx, env, p)
	})
}

func printSidecar(out *Printer, _ SidecarParams, r Sidecar) {
	out.Line("added %s via=%s policy=%s at=%s", r.Principal, r.Via, r.Policy, cmp.Or(r.Dir, r.Address))
	switch r.Via {
	case "relay":
		out.Line("Run `bsk sidecar relay` beside the sandbox, with this secret. It is shown only once.")
		out.Line("  BSK_RELAY=%s", r.Relay)
		_, port, _ := net.SplitHostPort(r.Address)
		out.Line("If the relay knows this machine by another name, change the end: @host.docker.internal:%s", port)
	case "mailbox":
		out.Line("Let the sandbox write to that directory, and set in it:")
		out.Line("  BSK_HOME=%s", shellWord(r.Dir))
		out.Line("It must not read bsk's state directory or your browser's profile. `bsk doctor`, run inside, checks that.")
	default:
		user := ""
		if r.UID != nil {
			user = fmt.Sprintf(" --user %d", *r.UID)
		}
		mount := csvField("source="+r.Dir) + ",target=/run/bsk,type=bind,readonly" // Docker reads it as CSV
		quotedMount, _ := json.Marshal(mount)
		out.Line("Docker or podman:")
		out.Line("  --mount %s -e BSK_HOME=/run/bsk%s", shellWord(mount), user)
		out.Line("bubblewrap:")
		out.Line("  --ro-bind %s /run/bsk --setenv BSK_HOME /run/bsk", shellWord(r.Dir))
		out.Line("devcontainer.json:")
		out.Line(`  "mounts": [%s], "containerEnv": {"BSK_HOME": "/run/bsk"}`, quotedMount)
	}
}

func shellWord(text string) string {
	if !strings.ContainsAny(text, " !\"#$&'()*;<>?[\\]^`{|}~") {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// SidecarList lists the named endpoints.
var SidecarList = define(Spec{
	Name: "sidecar list", Group: Setup, Access: Admin, Example: "sidecar list", Summary: "List the named endpoints",
}, func(out *Printer, _ client.None, r []Sidecar) {
	list(out, r, "(no sidecars)", []any{"NAME", "VIA", "UID", "POLICY", "SESSIONS", "AT"}, func(s Sidecar) []any {
		var uid any = "-"
		if s.UID != nil {
			uid = *s.UID
		}
		at := cmp.Or(s.Dir, s.Address)
		if s.Problem != "" {
			at += " (not open: " + s.Problem + ")"
		}
		return []any{s.Name, s.Via, uid, s.Policy, s.Sessions, at}
	})
})

// RemovedSidecar says what a removal ended.
type RemovedSidecar struct {
	Name    string             `json:"name"`
	Stopped []client.SessionID `json:"stopped"`
}

// SidecarRemove cuts a sandbox off.
var SidecarRemove = define(Spec{
	Name: "sidecar remove", Group: Setup, Access: Admin, Example: "sidecar remove builder",
	Summary: "Cut a sidecar off at once, and stop its sessions",
}, func(out *Printer, _ SidecarName, r RemovedSidecar) {
	out.Line("removed sidecar:%s", r.Name)
	for _, id := range r.Stopped {
		out.Line("stopped %s", id)
	}
})

// RelayParams are the parameters of SidecarRelay.
type RelayParams struct {
	CredentialFile string `json:"credential_file" help:"read the secret from this file instead of BSK_RELAY"`
	Address        string `json:"address"         help:"the daemon's HOST:PORT as seen from here, if not the one in the secret"`
	UID            *int   `json:"uid"             min:"0" help:"also admit this user to the socket"`
}

// SidecarRelay offers a daemon on another machine as an ordinary BSK_HOME.
var SidecarRelay = define[RelayParams, client.None](Spec{
	Name: "sidecar relay", Group: Setup, Access: OnHost, Example: "sidecar relay --address host.docker.internal:52801",
	Summary: "Offer the host's daemon in BSK_HOME, where its socket cannot be mounted",
	Detail:  "Runs until it is stopped. BSK_RELAY holds the secret that `sidecar add --tcp` printed on the host.",
}, nil).Runs(func(context.Context, *Env, RelayParams) (client.None, error) {
	// TLS would make the sandbox client half as large again.
	return client.None{}, client.Errorf(client.Local, "the sandbox client has no relay").WithReason("host_only").
		WithHint("run `bsk sidecar relay` from the full bsk binary, or use the bsk-relay image")
})
