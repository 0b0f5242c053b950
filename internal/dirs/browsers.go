package dirs

import (
	"os"
	"path/filepath"
	"runtime"
)

// browserPlaces are relative to the user's home. On Linux, XDG_CONFIG_HOME can move those in .config.
var browserPlaces = map[string]struct{ usual, others []string }{
	"linux": {
		usual: []string{".config/google-chrome", ".config/chromium", ".config/microsoft-edge", ".config/BraveSoftware", ".mozilla"},
		others: []string{
			".config/google-chrome-beta", ".config/google-chrome-unstable", ".config/google-chrome-canary", ".config/microsoft-edge-beta",
			".config/microsoft-edge-dev", ".config/vivaldi", ".config/opera", ".config/mozilla", ".librewolf", ".zen",
			"snap/chromium", "snap/firefox", "snap/brave", "snap/opera", "snap/vivaldi",
			".var/app/com.google.Chrome", ".var/app/org.chromium.Chromium", ".var/app/com.microsoft.Edge", ".var/app/com.brave.Browser",
			".var/app/org.mozilla.firefox", ".var/app/com.vivaldi.Vivaldi", ".var/app/com.opera.Opera", ".var/app/app.zen_browser.zen",
			".local/share/keyrings", ".local/share/kwalletd",
		},
	},
	"darwin": {
		usual: []string{
			macData + "Google/Chrome", macData + "Chromium", macData + "Microsoft Edge", macData + "BraveSoftware", macData + "Firefox",
			"Library/Containers/com.apple.Safari", "Library/Cookies", "Library/Keychains",
		},
		others: []string{
			macData + "Google/Chrome Beta", macData + "Google/Chrome Dev", macData + "Google/Chrome Canary", macData + "Microsoft Edge Beta",
			macData + "Microsoft Edge Dev", macData + "Microsoft Edge Canary", macData + "Vivaldi", macData + "com.operasoftware.Opera",
			macData + "Arc", macData + "zen",
		},
	},
	"windows": {
		usual: []string{
			"AppData/Local/Google/Chrome/User Data", "AppData/Local/Chromium/User Data", "AppData/Local/Microsoft/Edge/User Data",
			"AppData/Local/BraveSoftware/Brave-Browser/User Data", "AppData/Roaming/Mozilla/Firefox",
		},
		others: []string{
			"AppData/Local/Google/Chrome Beta/User Data",
			"AppData/Local/Google/Chrome Dev/User Data",
			"AppData/Local/Google/Chrome SxS/User Data",
			"AppData/Local/Microsoft/Edge Beta/User Data",
			"AppData/Local/Microsoft/Edge Dev/User Data",
			"AppData/Local/Vivaldi/User Data",
			"AppData/Roaming/Opera Software",
		},
	},
}

const macData = "Library/Application Support/"

// OwnBrowsers lists where the person's own browsers keep their cookies, and the keys to them: the
// places of the usual browsers, which may be installed later, and those of the others that exist.
func OwnBrowsers() (found []string) {
	userHome, err := os.UserHomeDir()
	if err != nil {
		return nil
	}
	add := func(place string, always bool) {
		paths := []string{filepath.Join(userHome, place)}
		if config := os.Getenv("XDG_CONFIG_HOME"); filepath.IsAbs(config) && filepath.Dir(place) == ".config" {
			paths = append(paths, filepath.Join(config, filepath.Base(place)))
		}
		for _, path := range paths {
			if _, err := os.Stat(path); err == nil || always {
				found = append(found, path)
			}
		}
	}
	for _, place := range browserPlaces[runtime.GOOS].usual {
		add(place, true)
	}
	for _, place := range browserPlaces[runtime.GOOS].others {
		add(place, false)
	}
	return found
}
