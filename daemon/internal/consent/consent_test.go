package consent_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"bsk/client"
	"bsk/daemon/internal/consent"
	"bsk/daemon/internal/policy"
)

var shop, admin = policy.Site{Host: "shop.example"}, policy.Site{Host: "admin.shop.example"}

func open(t *testing.T, path string, onChange func()) *consent.Store {
	s := consent.Open(path, onChange)
	t.Cleanup(s.Close)
	return s
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestGrantsOutliveTheDaemonButNotTheirSession(t *testing.T) {
	path := filepath.Join(t.TempDir(), consent.FileName)
	grants := []consent.Grant{
		{Principal: "sandbox", Site: policy.Site{Host: "github.io", Alone: true}, Level: policy.MayRead},
		{Principal: "sandbox", Site: admin, Level: policy.MayWrite, Session: "abcd", Reason: "a task"},
		{Principal: "sidecar:ci", Site: shop, Level: policy.MayRead, Request: policy.EndpointOf("post", "https://shop.example/find?q")},
	}
	must(t, open(t, path, func() {}).Add(grants...))
	s := open(t, path, func() {})
	if !slices.Equal(s.All(), grants) || len(s.Of("sandbox", "abcd")) != 2 || len(s.Of("sandbox", "wxyz")) != 1 {
		t.Errorf("after a restart: %+v", s.All())
	}
	if granted := s.Granted("sidecar:ci", ""); len(granted.Read) > 0 || len(granted.Reading) != 1 {
		t.Errorf("a request that counts as reading must grant no site: %+v", granted)
	}
	must(t, s.Forget(func(id client.SessionID) bool { return id == "abcd" }))
	if left := open(t, path, func() {}).Of("sandbox", "abcd"); len(left) != 1 {
		t.Errorf("after its session: %+v", left)
	}
}

func TestAGrantEndsOnTimeAndSaysSo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		changes := make(chan time.Time, 10)
		s, end := open(t, filepath.Join(t.TempDir(), consent.FileName), func() { changes <- time.Now() }), time.Now().Add(150*time.Second)
		must(t, s.Add(consent.Grant{Principal: "sandbox", Site: shop, Level: policy.MayRead, Until: end}))
		<-changes
		if at := <-changes; !at.Equal(end) || len(s.All()) > 0 {
			t.Errorf("told %s after the end, with %+v left", at.Sub(end), s.All())
		}
	})
}

func TestRevokingEndsBothLevelsAndThePartsOfASite(t *testing.T) {
	s := open(t, filepath.Join(t.TempDir(), consent.FileName), func() {})
	other := consent.Grant{Principal: "sidecar:ci", Site: shop, Level: policy.MayRead}
	must(t, s.Add(other, consent.Grant{Principal: "sandbox", Site: shop, Level: policy.MayRead},
		consent.Grant{Principal: "sandbox", Site: admin, Level: policy.MayWrite, Session: "abcd"}))
	revoked, err := s.Revoke("sandbox", shop)
	if must(t, err); len(revoked) != 2 || !slices.Equal(s.All(), []consent.Grant{other}) {
		t.Errorf("revoked %+v, left %+v", revoked, s.All())
	}
}

func TestARefusalAnswersWiderAndNarrowerQuestionsOfItsSession(t *testing.T) {
	s := open(t, filepath.Join(t.TempDir(), consent.FileName), func() {})
	must(t, s.Refuse(consent.Refusal{Session: "abcd", Site: admin, Level: policy.MayWrite}, consent.Refusal{Session: "abcd", Tab: 7}))
	for asked, want := range map[consent.Refusal]bool{
		{Session: "abcd", Site: shop, Level: policy.MayWrite}:                                true,
		{Session: "abcd", Tab: 7}:                                                            true,
		{Session: "abcd", Site: admin, Level: policy.MayRead}:                                false,
		{Session: "wxyz", Site: admin, Level: policy.MayWrite}:                               false,
		{Session: "abcd", Tab: 8}:                                                            false,
		{Session: "abcd", Request: policy.EndpointOf("POST", "https://admin.shop.example/")}: false,
	} {
		if s.Refused(asked) != want {
			t.Errorf("%+v: want %t", asked, want)
		}
	}
}

func TestAFileThatCannotBeReadGrantsNothingAndIsLeftAlone(t *testing.T) {
	for content, cause := range map[string]string{`{"version": 1, "grants": [{"le`: "damaged", `{"version": 2, "grants": 3}`: "newer"} {
		path := filepath.Join(t.TempDir(), consent.FileName)
		must(t, os.WriteFile(path, []byte(content), 0o600))
		s := open(t, path, func() {})
		err := s.Add(consent.Grant{Principal: "sandbox", Site: shop, Level: policy.MayRead})
		if now, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), cause) || len(s.All()) > 0 || string(now) != content {
			t.Errorf("%s: %v, %+v, %s", content, err, s.All(), now)
		}
	}
}
