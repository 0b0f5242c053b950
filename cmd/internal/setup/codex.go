package setup

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"bsk/cmd/internal/settings"
)

// codexProfile is the permission profile that gets the rules: the person's own default, if they have one.
func codexProfile(current settings.Values) string {
	if name, _ := current.At("default_permissions").(string); name != "" && !strings.HasPrefix(name, ":") {
		return name
	}
	return "bsk"
}

func codexEntries(l layout, current settings.Values) []settings.Entry {
	profile := codexProfile(current)
	entries := []settings.Entry{settings.Set(profile, "default_permissions")}
	if profile == "bsk" {
		base := ":workspace"
		if earlier, _ := current.At("permissions", profile, "extends").(string); earlier != "" {
			base = earlier
		} else if current.At("default_permissions") == ":read-only" || current.At("sandbox_mode") == "read-only" {
			base = ":read-only"
		}
		entries = append(entries, settings.Set(base, "permissions", profile, "extends"))
	}
	rule := func(access string, paths ...string) {
		for _, path := range paths {
			entries = append(entries, settings.Set(access, "permissions", profile, "filesystem", path))
		}
	}
	rule("write", l.endpoint)
	rule("deny", l.hidden()...)
	rule("read", l.guarded...)
	return append(entries, l.environment("shell_environment_policy", "set")...)
}

func codexObstacles(l layout, file settings.File, merged settings.Values) (found []string) {
	// `codex sandbox` obeys the profile in spite of sandbox_mode, so running doctor there would not show this.
	look := func(path string, values settings.Values) {
		places := [][]string{{"sandbox_mode"}}
		if chosen, ok := merged.At("profile").(string); ok {
			places = append(places, []string{"profiles", chosen, "sandbox_mode"}, []string{"profiles", chosen, "default_permissions"})
		}
		for _, place := range places {
			if values.At(place...) != nil {
				found = append(found, fmt.Sprintf("%s in %s makes Codex ignore the rules that bsk adds; remove it", strings.Join(place, "."), path))
			}
		}
	}
	look(file.Path, merged)
	others := []string{
		"/etc/codex/config.toml",
		"/etc/codex/managed_config.toml",
		filepath.Join(filepath.Dir(file.Path), "managed_config.toml"),
	}
	if chosen, ok := merged.At("profile").(string); ok {
		others = append(others, filepath.Join(filepath.Dir(file.Path), chosen+".config.toml"))
	}
	for _, path := range others {
		look(path, valuesIn(path))
	}

	for profile, seen := codexProfile(merged), map[string]bool{}; !seen[profile]; {
		seen[profile] = true
		rules, _ := merged.At("permissions", profile, "filesystem").(map[string]any)
		for _, path := range slices.Sorted(maps.Keys(rules)) {
			if access := rules[path]; (access == "read" || access == "write") && reopens(l, path) {
				found = append(found, fmt.Sprintf("the profile %s in %s opens %s again; remove that", profile, file.Path, path))
			}
		}
		// Without its proxy, a sandbox with the network can connect to every Unix socket, such as the service manager's.
		proxied := merged.At("features", "network_proxy") == true || merged.At("features", "network_proxy", "enabled") == true
		if merged.At("permissions", profile, "network", "enabled") == true &&
			(!proxied || merged.At("permissions", profile, "network", "dangerously_allow_all_unix_sockets") == true) {
			found = append(found, fmt.Sprintf("the profile %s in %s has a network that reaches this machine's Unix sockets; "+
				"turn it off, or use features.network_proxy without dangerously_allow_all_unix_sockets", profile, file.Path))
		}
		profile, _ = merged.At("permissions", profile, "extends").(string)
	}
	return found
}

func enterCodex(context.Context, settings.Values, string) ([]string, error) {
	if !onPath("codex") {
		return nil, nil
	}
	return []string{"codex", "sandbox", "--"}, nil
}
