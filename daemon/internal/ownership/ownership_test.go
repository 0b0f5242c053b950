package ownership

import (
	"flag"
	"testing"

	"pgregory.net/rapid"

	"bsk/client"
	"bsk/extension/protocol"
)

type loan struct {
	holder Holder
	tab    client.TabID
}

func TestATabHasOneOwnerAndEveryLoanEnds(t *testing.T) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		_ = seed.Value.Set("1")
	}
	sessions := []Holder{{"one", "aaaa"}, {"one", "bbbb"}, {"one", "cccc"}, {"two", "dddd"}}
	holders, kinds := rapid.SampledFrom(sessions), rapid.SampledFrom(protocol.OwnTab.Values())
	tabs := rapid.SampledFrom([]client.TabID{1, 2, 3})
	rapid.Check(t, func(t *rapid.T) {
		open, asking := map[loan]bool{}, map[place]func(){}
		onLoan := func(h Holder, tab client.TabID, outcome Outcome) {
			if open[loan{h, tab}] == (outcome == Borrowed) {
				t.Fatalf("%v, tab %d: %s out of turn", h, tab, outcome)
			}
			open[loan{h, tab}] = outcome == Borrowed
		}
		table := &Table{OnLoan: onLoan}
		t.Repeat(map[string]func(*rapid.T){
			"ask": func(t *rapid.T) {
				h, tab := holders.Draw(t, "holder"), tabs.Draw(t, "tab")
				at := place{h.Browser, tab}
				release, err := table.Reserve(h, tab)
				if taken := asking[at] != nil || table.HeldByOther(h, tab); taken != (err != nil) {
					t.Fatalf("taken is %t, and reserving gave %v", taken, err)
				} else if !taken {
					asking[at] = release
				}
			},
			"stop asking": func(t *rapid.T) {
				if at := (place{holders.Draw(t, "holder").Browser, tabs.Draw(t, "tab")}); asking[at] != nil {
					asking[at]()
					delete(asking, at)
				}
			},
			"borrow, open or return": func(t *rapid.T) { table.Set(holders.Draw(t, "holder"), tabs.Draw(t, "tab"), kinds.Draw(t, "kind")) },
			"close":                  func(t *rapid.T) { table.Close(holders.Draw(t, "holder"), tabs.Draw(t, "tab")) },
			"reconnect or end":       func(t *rapid.T) { table.Replace(holders.Draw(t, "holder"), rapid.MapOf(tabs, kinds).Draw(t, "tabs")) },
			"restart": func(*rapid.T) {
				next := &Table{OnLoan: onLoan}
				for _, h := range sessions {
					next.Restore(h, table.Kinds(h))
				}
				table, asking = next, map[place]func(){}
			},
			"": func(t *rapid.T) {
				owners := map[place]int{}
				for _, h := range sessions {
					for tab := client.TabID(1); tab <= 3; tab++ {
						if table.Kind(h, tab) != "" {
							owners[place{h.Browser, tab}]++
						}
						if owners[place{h.Browser, tab}] > 1 || open[loan{h, tab}] != (table.Kind(h, tab) == protocol.BorrowedTab) {
							t.Fatalf("tab %d has two owners, or its loan to %v is not as reported", tab, h)
						}
					}
				}
			},
		})
		for _, h := range sessions {
			table.Replace(h, nil)
		}
		for l, running := range open {
			if running {
				t.Fatalf("the end of %v was never reported", l)
			}
		}
	})
}
