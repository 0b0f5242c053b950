package launch

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bsk/extension/protocol"
)

func TestTheDownloadFolderAndThePinAreSetAndOtherPreferencesStay(t *testing.T) {
	const (
		fresh = `{"download":{"default_directory":%q,"prompt_for_download":false},"extensions":{"pinned_extensions":["` + protocol.ExtensionID + `"]},` +
			`"profile":{"default_content_setting_values":{"automatic_downloads":1}}}`
		chosen = `"extensions":{"pinned_extensions":[]},"profile":{"default_content_setting_values":{"automatic_downloads":2}}}`
	)
	for stored, want := range map[string]string{
		"": fresh, "null": fresh, `{"download": `: fresh,
		`{"a": [9007199254740993, 1.0], "download": {"default_directory": "/old", "x": true},` + chosen: `{"a":[9007199254740993,1.0],` +
			`"download":{"default_directory":%q,"prompt_for_download":false,"x":true},` + chosen,
	} {
		p := Profile{Dir: t.TempDir()}
		path := filepath.Join(p.Dir, "Default", "Preferences")
		if stored != "" {
			_ = os.Mkdir(filepath.Dir(path), 0o700)
			if err := os.WriteFile(path, []byte(stored), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if err := p.setPreferences(); err != nil {
			t.Fatal(err)
		}
		if writableDeveloperMode {
			want = strings.Replace(want, `]},"profile"`, `],"ui":{"developer_mode":true}},"profile"`, 1)
		}
		if got, _ := os.ReadFile(path); string(got) != fmt.Sprintf(want, filepath.Join(p.Dir, "Downloads")) {
			t.Errorf("%q became %s", stored, got)
		}
	}
}
