package cli

import (
	"cmp"
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"bsk/client"
	"bsk/internal/command"
)

// common holds the flags that a command has because of its Spec, not its parameters.
type common struct {
	Session        string        `json:"session" help:"the session's id; default: BSK_SESSION, or the implicit session"`
	Scope          string        `json:"scope" help:"keeps your implicit session apart from other agents'; default: BSK_SCOPE"`
	TabID          client.TabID  `json:"tab_id" min:"1" help:"the tab; default: the session's current one"`
	Timeout        client.Millis `json:"timeout" max:"3600000" help:"time limit; a bare number is milliseconds"`
	Observe        bool          `json:"observe" help:"print the page after the receipt"`
	IdempotencyKey string        `json:"idempotency_key" max:"200" help:"makes a repeat of this command safe"`
	Expect         string        `json:"expect" help:"send nothing unless this JSON list of {target, field, equals} holds"`
}

func offersFlag(spec *command.Spec, flag string) bool {
	stops := spec.Name == command.SessionStop.Name || spec.SendsAs == command.SessionStop.Name
	switch flag {
	case "session":
		return spec.Access >= command.Session || stops
	case "expect":
		return spec.Expects
	case "tab-id":
		return spec.Access >= command.ReadTab
	case "timeout":
		return spec.Timeout > 0
	case "observe":
		return spec.HasReceipt()
	case "idempotency-key":
		return spec.Mutates || spec.Batch
	default:
		return false
	}
}

// scopeVariables name a conversation in the agent harnesses that set one.
var scopeVariables = []string{
	"BSK_SCOPE", "CLAUDE_CODE_AGENT_ID", "CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID", "COPILOT_AGENT_SESSION_ID", "CODEBUDDY_SESSION_ID",
	"ANTIGRAVITY_CONVERSATION_ID", "CURSOR_CONVERSATION_ID", "CURSOR_TRACE_ID", "DSH_SESSION_ID",
}

func (c *common) options() client.Options {
	if c.Session == "" && c.Scope == "" {
		c.Session = os.Getenv("BSK_SESSION")
	}
	for _, name := range scopeVariables {
		c.Scope = cmp.Or(c.Scope, os.Getenv(name))
	}
	return client.Options{
		Session: client.SessionID(c.Session), Scope: c.Scope, Tab: c.TabID,
		Timeout: c.Timeout.Duration(), ThenObserve: c.Observe, IdempotencyKey: c.IdempotencyKey,
	}
}

// binding ties one cobra command to the parameters that it fills.
type binding struct {
	cmd           *cobra.Command
	params        []command.Param
	ref, selector string
}

func (a *app) bind(cmd *cobra.Command, spec *command.Spec) {
	params, shared := spec.NewParams(), new(common)
	b := &binding{cmd: cmd, params: command.Params(params)}
	flags := cmd.Flags()
	flags.SortFlags = false
	for _, p := range b.params {
		cmd.Use += placeholder(p)
		if p.IsTarget() {
			flags.StringVar(&b.ref, "ref", "", cmp.Or(p.Tag.Get("help"), "the target")+": a `REF`, or a role and name")
			flags.StringVar(&b.selector, "selector", "", "the same, as a `CSS` selector")
		}
		addFlag(flags, p)
	}
	for _, p := range command.Params(shared) {
		switch flag := p.Flag(); {
		case offersFlag(spec, flag):
			addFlag(flags, p)
		case flags.Lookup(flag) == nil && (flag == "scope" || flag == "expect"): // any command takes the one, and explains the other
			addFlag(flags, p)
			flags.Lookup(flag).Hidden = flag == "expect" || !offersFlag(spec, "session")
		}
	}
	if spec.Timeout > 0 {
		flags.Lookup("timeout").DefValue = command.FormatDuration(spec.Timeout)
	}
	cmd.Args = cobra.ArbitraryArgs
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		a.json = a.json || spec.AlwaysJSON
		shared.Scope = cmp.Or(shared.Scope, a.scope)
		if err := b.complete(args); err != nil {
			return err
		}
		// An unset shell variable must not mean another session.
		if offersFlag(spec, "session") && flags.Changed("session") && shared.Session == "" {
			return parseError(cmd, "--session is empty")
		}
		if flags.Changed("idempotency-key") && shared.IdempotencyKey == "" { // nor must it switch the protection off
			return parseError(cmd, "--idempotency-key is empty")
		}
		expect, err := shared.expectations(spec, flags.Changed("expect"))
		if err != nil {
			return err
		}
		return a.run(cmd.Context(), spec, params, shared.options(), expect)
	}
}

func (c *common) expectations(spec *command.Spec, given bool) ([]client.Expectation, error) {
	switch {
	case !given:
		return nil, nil
	case !spec.Expects:
		return nil, command.CannotCheck(spec.Name)
	default:
		return command.ParseExpectations([]byte(c.Expect))
	}
}

func placeholder(p command.Param) string {
	switch {
	case p.Arg() == "":
		return ""
	case p.IsList():
		return " [" + p.Arg() + "...]"
	case p.Required():
		return " " + p.Arg()
	default:
		return " [" + p.Arg() + "]"
	}
}

func addFlag(flags *pflag.FlagSet, p command.Param) {
	if p.Flag() == "" {
		return
	}
	help := p.Tag.Get("help")
	if p.Required() {
		help += " (required)"
	}
	flag := flags.VarPF(p, p.Flag(), p.Tag.Get("short"), help)
	flag.Hidden = p.Tag.Get("hidden") != ""
	if p.IsSwitch() {
		flag.NoOptDefVal = "true"
	}
	if alias := p.Tag.Get("alias"); alias != "" {
		flags.VarPF(p, alias, "", help).Hidden = true
	}
}

// complete takes the positional arguments and checks that nothing required is missing.
func (b *binding) complete(args []string) error {
	for _, p := range b.params {
		var given []string
		if p.Arg() != "" {
			count := min(len(args), 1)
			if p.IsList() {
				count = len(args)
			}
			given, args = args[:count:count], args[count:]
		}
		if p.IsTarget() {
			var err error
			if given, err = b.target(p, given); err != nil {
				return err
			}
		}
		for _, text := range given {
			if err := p.Set(text); err != nil {
				return parseError(b.cmd, "%s %v, not %q", cmp.Or(p.Arg(), "the target"), err, text)
			}
		}
		if p.Required() && !p.IsSet() {
			return parseError(b.cmd, "%s is required", cmp.Or(p.Arg(), "--"+p.Flag()))
		}
	}
	if len(args) > 0 {
		failure := parseError(b.cmd, "unexpected argument %q; quote an argument that has spaces", args[0])
		if strings.HasSuffix(args[len(args)-1], "'") {
			failure.WithHint(`cmd has no single quotes: write "button 'Save'"`)
		}
		return failure
	}
	return nil
}

func (b *binding) target(p command.Param, given []string) ([]string, error) {
	if b.cmd.Flags().Changed("ref") {
		given = append(given, b.ref)
	}
	if b.cmd.Flags().Changed("selector") {
		given = append(given, "css="+b.selector)
	}
	empty := len(given) == 1 && strings.TrimSpace(strings.TrimPrefix(given[0], "css=")) == ""
	missing := len(given) == 0 && p.Required() || strings.HasPrefix(b.ref, "--") // --ref took the next flag for its value
	if len(given) > 1 || empty || missing {
		hint := `a ref (e3), a role and name ("button 'Save'"), visible text ("text 'Total'") or a CSS selector`
		if missing {
			hint += "; " + droppedRef
		}
		return nil, client.Errorf(client.Local, "give exactly one target").WithHint("%s", hint)
	}
	return given, nil
}

const droppedRef = "PowerShell drops @e3, so write e3"

// flagError explains a flag that could not be parsed.
func flagError(cmd *cobra.Command, err error) error {
	failure := parseError(cmd, "%v", err)
	if bare, ok := errors.AsType[*pflag.ValueRequiredError](err); ok {
		if flag := bare.GetFlag(); flag.Name == "ref" || flag.Value.Type() == "TARGET" {
			failure.WithHint(droppedRef)
		}
	}
	return failure
}
