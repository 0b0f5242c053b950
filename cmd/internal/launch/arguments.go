package launch

import (
	"slices"
	"strings"
)

// situation is what a browser's arguments depend on, apart from its recipe.
type situation struct {
	os       string
	elevated bool
	// unasked says that the daemon starts it, while the person is doing something else.
	unasked bool
}

const disableFeatures = "--disable-features="

func (p Profile) arguments(recipe Recipe, in situation) []string {
	args := []string{
		"--user-data-dir=" + p.Dir, "--no-first-run", "--no-default-browser-check", "--hide-crash-restore-bubble",
		// The debugging bar would be in every prompt, where its Cancel is the boldest button.
		"--silent-debugger-extension-api",
		// Sync would bring in the person's passwords and history, and Edge signs in with the system's account by itself.
		"--disable-sync", disableFeatures + "msImplicitSignin,msForceBrowserSignIn",
	}
	switch {
	case in.os == "windows": // A browser that starts itself anew is no longer the keeper's child.
		args = append(args, "--do-not-de-elevate", "--edge-skip-compat-layer-relaunch")
	case in.elevated:
		args = append(args, "--no-sandbox")
	}
	switch {
	case recipe.Headless:
		args = append(args, "--headless", "--disable-gpu", "--window-size=1280,900", "--screen-info={1920x1080}",
			"--disable-background-networking", "--disable-component-update", "--disable-quic", "about:blank",
			// Each window would load two hidden pages for an address bar that nobody sees.
			disableFeatures+"WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,PreloadTopChromeWebUI,InitialWebUI")
	case in.unasked && in.os != "windows": // Windows lets no program in the background take the focus.
		// A first window would take the focus. Without any, the browser stays only if it is told to.
		args = append(args, "--no-startup-window", "--keep-alive-for-test", disableFeatures+"DestroyProfileOnBrowserClose")
	}
	return mergeDisabledFeatures(append(args, recipe.Args...))
}

// mergeDisabledFeatures makes one flag of many, since the browser heeds only the last.
func mergeDisabledFeatures(args []string) []string {
	var features []string
	args = slices.DeleteFunc(args, func(arg string) bool {
		list, found := strings.CutPrefix(arg, disableFeatures)
		if found {
			features = append(features, list)
		}
		return found
	})
	return append(args, disableFeatures+strings.Join(features, ","))
}
