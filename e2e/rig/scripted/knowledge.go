package scripted

import (
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// knowledge is what an agent may name.
type knowledge struct {
	addresses []string
	// shown is all output, in which a control that was only named has a line with noRef for its ref.
	shown string
}

const noRef = "@e0"

var (
	namesLine  = regexp.MustCompile(`(?m)^also ([a-z]+): (.*)$`)
	namesEntry = regexp.MustCompile(`^(=?".*"|.*?)((?: \[[a-z]+\])*)(?: (@e\d+))?$`)
	refForm    = regexp.MustCompile(`^@?e[1-9]\d*$`)
	namedForm  = regexp.MustCompile(`^([a-z]+) ("(?:[^"\\]|\\.)*")( \[ctx: .*\])?$`)
)

func (k *knowledge) learn(output string) { k.shown += spellOut(output) }

// spellOut gives a line of its own to each control that a receipt only names.
func spellOut(output string) string {
	return namesLine.ReplaceAllStringFunc(output, func(line string) (lines string) {
		parts := namesLine.FindStringSubmatch(line)
		for entry := range strings.SplitSeq(parts[2], " | ") {
			match := namesEntry.FindStringSubmatch(entry)
			name, states, ref := match[1], match[2], match[3]
			if !strings.HasSuffix(name, `"`) {
				name = `"` + name + `"`
			}
			if ref == "" {
				ref = noRef
			}
			lines += fmt.Sprintf("%s %s %s%s\n", ref, parts[1], name, states)
		}
		return lines
	})
}

func (k *knowledge) lastControl(pattern string) (target string, found bool) {
	matches := regexp.MustCompile(`(@e\d+) (?:`+pattern+`)`).FindAllStringSubmatchIndex(k.shown, -1)
	if matches == nil {
		return "", false
	}
	last := matches[len(matches)-1]
	if ref := k.shown[last[2]:last[3]]; ref != noRef {
		return ref, true
	}
	line, _, _ := strings.Cut(k.shown[last[3]+1:], "\n")
	return line[:strings.LastIndex(line, `"`)+1], true
}

// checkCommand fails if a command uses a selector or a script, or names what the agent cannot know.
func (k *knowledge) checkCommand(args []string, expects bool) error {
	step := Step{"action": args[0]}
	for i := 1; i < len(args); i++ {
		if flag, isFlag := strings.CutPrefix(args[i], "--"); isFlag && i+1 < len(args) && !strings.HasPrefix(args[i+1], "--") {
			step[flag] = args[i+1]
			i++
		} else if !isFlag && i == 1 {
			step[operandOf(args[0])] = args[i]
		}
	}
	steps := []Step{step}
	if written, isPlan := step["steps"].(string); isPlan {
		if steps = nil; json.Unmarshal([]byte(written), &steps) != nil {
			return fmt.Errorf("%s are no steps", written)
		}
	}
	for _, step := range steps {
		if err := k.checkStep(step, expects); err != nil {
			return err
		}
	}
	return nil
}

func operandOf(command string) string {
	switch command {
	case "open", "navigate":
		return "url"
	case "find", "press", "fetch", "extract", "access", "session", "replay":
		return "other"
	default:
		return "target"
	}
}

func (k *knowledge) checkStep(step Step, expects bool) error {
	if step["action"] == "evaluate" || step["action"] == "get-html" || step["selector"] != nil {
		return fmt.Errorf("a task may not use %v", step)
	}
	if address, goes := step["url"].(string); goes && !k.knowsAddress(address) {
		return fmt.Errorf("neither the task nor bsk has given the address %s", address)
	}
	for _, key := range []string{"target", "ref", "source", "to", "next"} {
		target, named := step[key].(string)
		switch {
		case !named || k.knowsTarget(target):
		case expects && step["action"] == "wait-for-element" && namedForm.MatchString(target):
			k.shown += "awaited " + target + "\n"
		default:
			return fmt.Errorf("bsk has printed no %s", target)
		}
	}
	return nil
}

func (k *knowledge) knowsAddress(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil {
		return false
	}
	onSite := slices.ContainsFunc(k.addresses, func(given string) bool { return strings.Contains(given, "//"+parsed.Host+"/") })
	return slices.Contains(k.addresses, address) || onSite && strings.Contains(k.shown, "navigated to "+parsed.RequestURI()+" ")
}

func (k *knowledge) knowsTarget(target string) bool {
	if refForm.MatchString(target) {
		return regexp.MustCompile("@" + strings.TrimPrefix(target, "@") + `\b`).MatchString(k.shown)
	}
	match := namedForm.FindStringSubmatch(target)
	if match == nil {
		return false
	}
	if match[1] == "text" {
		return strings.Contains(k.shown, match[2])
	}
	byPlaceholder := regexp.MustCompile(`\d ` + match[1] + `( \[[a-z]+\])* placeholder=` + regexp.QuoteMeta(match[2]))
	return strings.Contains(k.shown, " "+target) || byPlaceholder.MatchString(k.shown)
}
