//go:build powershell

package harness

import (
	"os/exec"
	"testing"

	"bsk/e2e/rig"
)

// PowerShell 7 can pass arguments in its own way, and in that of Windows PowerShell 5.1, which it calls Legacy.
func TestTheSkillRunsInPowerShell(t *testing.T) {
	for _, passing := range []string{"Standard", "Legacy"} {
		t.Run(passing, func(t *testing.T) {
			inShell := func(line string) *exec.Cmd {
				return exec.Command(rig.Tool(t, "pwsh"), "-NoProfile", "-NonInteractive", "-Command",
					"$PSNativeCommandArgumentPassing = '"+passing+"'\n"+line+"\nexit $LASTEXITCODE")
			}
			runTheSkill(t, inShell)

			a := rig.Visit(t, "<button>Save</button>")
			run := func(args string) rig.Result {
				return rig.Run(t, withEnvOf(a.Command(), inShell("& '"+rig.Client+"' "+args)))
			}
			rig.Contains(t, run("click "+a.Ref("button")).Stderr, "PowerShell drops @e3")
			if nested := run(`click 'button "Save"'`); passing == "Legacy" {
				rig.Contains(t, nested.Stderr, "quotes that the shell leaves in")
			} else {
				nested.OK()
			}
		})
	}
}

func withEnvOf(model, cmd *exec.Cmd) *exec.Cmd {
	cmd.Env, cmd.Dir = model.Env, model.Dir
	return cmd
}
