package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"bsk/client"
	"bsk/client/wire"
	"bsk/internal/command"
)

const introduction = `bsk lets an agent use a person's signed-in browser, in a window of its own.

  bsk open https://example.com/    go to a page, and print it with refs
  bsk click e3                     act, and read the receipt
  bsk close                        always, when done

A TARGET is a ref (e3), a role and a name ("button 'Save'"), visible text ("text 'Total'"),
a pixel of a screenshot ("point ID 120,40"), or a CSS selector.`

// tree is the command table, or a part of it, as cobra commands.
type tree struct {
	root  *cobra.Command
	specs map[*cobra.Command]*command.Spec
}

func (a *app) execute(ctx context.Context, args []string) error {
	args, err := a.takeScope(args)
	if err != nil {
		return err
	}
	t := a.newTree(relevantTo(args))
	found, _, err := t.root.Find(args)
	if spec := t.specs[found]; err == nil && spec != nil {
		a.bind(found, spec)
	} else {
		for cmd, spec := range t.specs { // help and completion look at other commands
			a.bind(cmd, spec)
		}
	}
	t.root.SetArgs(args)
	return t.root.ExecuteContext(ctx)
}

// takeScope takes out a --scope that stands before the command's name. After it, a command may have its own meaning for that flag.
func (a *app) takeScope(args []string) (rest []string, _ error) {
	switches, name := []string{"--json", "--quiet", "--verbose", "--help", "--version"}, ""
	for len(args) > 0 && args[0] != "--" && command.Lookup(name) == nil {
		flag, value, joined := strings.Cut(args[0], "=")
		count := 1
		if strings.HasPrefix(flag, "--") && !joined && !slices.Contains(switches, flag) && len(args) > 1 {
			value, count = args[1], 2
		} else if !strings.HasPrefix(flag, "-") {
			name = strings.TrimSpace(name + " " + args[0])
		}
		if err := command.Lacking(name); err != nil {
			return nil, err
		}
		if flag == "--scope" && (joined || count == 2) {
			a.scope = value
		} else {
			rest = append(rest, args[:count]...)
		}
		args = args[count:]
	}
	return append(append([]string{}, rest...), args...), nil
}

// relevantTo returns the commands that begin with the first argument or, if none does, all of them.
// Agents start this process hundreds of times a task, and building the rest would be a tenth of its time.
func relevantTo(args []string) (specs []*command.Spec) {
	begins := func(name string) bool {
		word, _, _ := strings.Cut(name, " ")
		return len(args) > 0 && word == args[0]
	}
	for _, spec := range command.All() {
		if begins(spec.Name) || slices.ContainsFunc(spec.Aliases, begins) {
			specs = append(specs, spec)
		}
	}
	if specs == nil {
		return command.All()
	}
	return specs
}

func (a *app) newTree(specs []*command.Spec) *tree {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{Use: "bsk", Long: introduction, SilenceErrors: true, SilenceUsage: true}
	root.SetOut(a.stdout)
	root.SetFlagErrorFunc(flagError)
	version := root.Flags().BoolP("version", "V", false, "print the version")
	root.RunE = func(cmd *cobra.Command, _ []string) error {
		if *version {
			a.out.Line("bsk %s", wire.Version)
			return nil
		}
		return cmd.Help()
	}

	global := root.PersistentFlags()
	global.BoolVar(&a.json, "json", false, "print one JSON value, errors included")
	global.BoolVar(&a.out.Quiet, "quiet", false, "drop warnings and progress")
	global.CountVarP(&a.verbose, "verbose", "v", "print timings; twice for more")
	for _, ignored := range []string{"context", "observation"} { // input needs no sync first
		global.String(ignored, "", "")
		_ = global.MarkHidden(ignored)
	}

	t := &tree{root: root, specs: map[*cobra.Command]*command.Spec{}}
	for _, group := range command.Groups {
		root.AddGroup(&cobra.Group{ID: string(group), Title: string(group) + ":"})
		for _, spec := range inGroup(specs, group) {
			t.add(spec.Name, spec)
		}
	}
	for _, spec := range specs {
		for _, alias := range spec.Aliases {
			t.add(alias, spec).Hidden = true
		}
		if spec.Hidden {
			t.add(spec.Name, spec).Hidden = true
		}
	}
	return t
}

func inGroup(specs []*command.Spec, group command.Group) []*command.Spec {
	return slices.DeleteFunc(slices.Clone(specs), func(s *command.Spec) bool { return s.Group != group || s.Hidden })
}

func (t *tree) add(name string, spec *command.Spec) *cobra.Command {
	cmd := t.root
	for word := range strings.FieldsSeq(name) {
		if cmd != t.root && t.specs[cmd] == nil && !spec.Hidden {
			cmd.Short = strings.TrimPrefix(cmd.Short+", "+word, ", ")
		}
		cmd = t.child(cmd, word, spec.Group)
	}
	cmd.Short, cmd.Example = spec.Summary, "  bsk "+spec.Example
	cmd.Long = strings.TrimSpace(spec.Summary + ".\n\n" + spec.Detail)
	cmd.FParseErrWhitelist.UnknownFlags = false
	t.specs[cmd] = spec
	return cmd
}

func (t *tree) child(parent *cobra.Command, word string, group command.Group) *cobra.Command {
	for _, cmd := range parent.Commands() {
		if cmd.Name() == word {
			return cmd
		}
	}
	cmd := &cobra.Command{Use: word, RunE: func(cmd *cobra.Command, args []string) error {
		if len(args) > 0 {
			return parseError(cmd, "unknown command %q: choose from %s", args[0], cmd.Short)
		}
		return parseError(cmd, "`%s` needs one of: %s", cmd.CommandPath(), cmd.Short)
	}}
	cmd.FParseErrWhitelist.UnknownFlags = true // the command is what is wrong, and not its flags
	if parent == t.root {
		cmd.GroupID = string(group)
	}
	parent.AddCommand(cmd)
	return cmd
}

func parseError(cmd *cobra.Command, format string, args ...any) *client.Error {
	return client.Errorf(client.InvalidParams, "%s", fmt.Sprintf(format, args...)).
		WithReason(command.ReasonParse).WithHint("see `%s --help`", cmd.CommandPath())
}
