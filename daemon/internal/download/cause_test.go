package download

import (
	"testing"
	"testing/synctest"
	"time"

	"bsk/client"
	"bsk/extension/protocol"
)

type scene struct{ Table }

func (s *scene) click(node int, prospect Prospect) *Cause {
	c := s.Begin(Input{Tab: 1, Target: protocol.Item{Node: node}, Prospect: Possible})
	s.Sent(c, true)
	s.Conclude(c, prospect, false, nil)
	return c
}

func (s *scene) file(after time.Duration) (f File) {
	time.Sleep(after)
	s.Add(protocol.BegunDownload{ID: 1, TabID: 1, URL: "blob:x"}, "", func(added File, _ client.TabID, _ bool) { f = added })
	return f
}

func TestWhetherAFileIsSurelyTheLatestActions(t *testing.T) {
	const soon, late = 100 * time.Millisecond, 7 * time.Second
	timedOut := func(s *scene) { s.Expect(s.click(1, None))(Owed) }
	for name, c := range map[string]struct {
		before func(*scene)
		after  time.Duration
		sure   bool
	}{
		"late, alone":                   {func(*scene) {}, late, true},
		"late, after an idle click":     {func(s *scene) { s.click(1, None) }, late, true},
		"soon, after an answered click": {func(s *scene) { s.click(1, Possible) }, soon, true},
		"late, after an answered click": {func(s *scene) { s.click(1, Possible) }, late, false},
		"soon, after a silent click":    {func(s *scene) { s.click(1, Likely) }, soon, false},
		"long after a silent click":     {func(s *scene) { s.click(1, Likely); time.Sleep(mayYieldFor) }, late, true},
		"after a timeout":               {func(s *scene) { timedOut(s); time.Sleep(mayYieldFor) }, soon, false},
		"long after a timeout":          {func(s *scene) { timedOut(s); time.Sleep(owedFor) }, late, true},
		"after a timeout and its file":  {func(s *scene) { timedOut(s); s.file(late) }, late, true},
		"after a timeout and a reload":  {func(s *scene) { timedOut(s); s.OnNewDocument(1) }, late, true},
		"after one of two files":        {func(s *scene) { timedOut(s); s.click(3, Likely); s.file(late) }, soon, false},
		"a second try":                  {func(s *scene) { s.Expect(s.click(2, None))(Owed) }, late, true},
		"a second try at another month": {func(s *scene) { s.Expect(s.click(2, None))(Owed); s.Sent(s.Begin(Input{Tab: 1}), true) }, late, false},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := new(scene)
				c.before(s)
				latest := s.click(2, Possible)
				s.Expect(latest)
				if f := s.file(c.after); f.Sure != c.sure || f.cause != latest {
					t.Errorf("sure: %t; the latest action's: %t", f.Sure, f.cause == latest)
				}
			})
		})
	}
}
