package screen_test

import (
	"testing"

	"bsk/daemon/internal/consent"
	"bsk/daemon/internal/gate/gatetest"
	"bsk/daemon/internal/policy"
	"bsk/daemon/internal/screen"
	"bsk/extension/protocol"
)

const reader, writer = "https://www.read.example/", "https://www.write.example/"

func newScreen(t *testing.T, rules string) *screen.Screen {
	services := gatetest.Services(t, rules)
	err := services.Grants.Add(
		consent.Grant{Principal: "sandbox", Site: policy.Site{Host: "read.example"}, Level: policy.MayRead},
		consent.Grant{Principal: "sandbox", Site: policy.Site{Host: "write.example"}, Level: policy.MayWrite},
	)
	if err != nil {
		t.Fatal(err)
	}
	return screen.New(services.Policy, services.Grants, "sandbox", "abcd", func() {})
}

func request(page, method, url string) protocol.Outgoing {
	return protocol.Outgoing{TabID: 1, Page: page, Method: method, URL: url, Kind: protocol.ForData}
}

func verdict(stop *screen.Stop) string {
	if stop == nil {
		return "sent"
	}
	rule, _ := stop.Why()
	return rule
}

func TestWhatMayLeave(t *testing.T) {
	signedIn, query, mutation := request(
		writer,
		"POST",
		"https://mail.example/a",
	), request(
		reader,
		"POST",
		reader+"api",
	), request(
		reader,
		"POST",
		reader+"api",
	)
	signedIn.SignedIn, query.GraphQL, mutation.GraphQL = true, []string{"{ me }"}, []string{"mutation { star }"}
	card := request(writer, "POST", "https://psp.example/v1")
	card.Fields = []protocol.SentField{{Name: "card_number", Value: "•••"}}
	for want, requests := range map[string][]protocol.Outgoing{
		"sent": {
			request(reader, "GET", reader+"a"), query, request(writer, "PUT", writer+"a"), request(writer, "PUT", "https://bucket.example/a"),
			request(reader, "GET", "https://ads.example/pixel?action=purchase"),
		},
		"no grant": {
			request(reader, "POST", reader+"a"), mutation, signedIn, request(reader, "POST", writer+"a"), request(writer, "POST", reader+"a"),
			request(writer, "POST", "http://10.0.0.1/a"), request(writer, "POST", "http://router/a"), request(reader, "GET", reader+"a?action=delete&id=3"),
		},
		"not approved": {request(writer, "DELETE", writer+"a/3"), request(writer, "GET", writer+"a?action=delete&id=3"), card},
	} {
		for _, r := range requests {
			if got := verdict(newScreen(t, "").OnPaused(r)); got != want {
				t.Errorf("%s %s from %s: got %q, want %q", r.Method, r.URL, r.Page, got, want)
			}
		}
	}
}

func TestAPassAdmitsOneRequestAndNeverOneThatThePolicyRefuses(t *testing.T) {
	save := request(reader, "POST", reader+"save?v=1")
	s := newScreen(t, "")
	s.Pass(policy.EndpointOf("POST", save.URL))
	for i, r := range []protocol.Outgoing{request(reader, "PUT", save.URL), request(reader, "POST", reader+"save/2"), save, save} {
		if sent := s.OnPaused(r) == nil; sent != (i == 2) {
			t.Errorf("request %d: sent is %t", i, sent)
		}
	}
	s = newScreen(t, `preset = "read-only"`)
	s.Pass(policy.EndpointOf("POST", save.URL))
	if s.OnPaused(save) == nil {
		t.Error("a pass outranked read-only")
	}
}

func TestAnApprovalCoversItsOwnActionAndPage(t *testing.T) {
	s, remove := newScreen(t, ""), request(writer, "DELETE", writer+"a/3")
	for i, prepare := range []func(){
		func() { s.Begin(screen.Action{Tab: 1, Approved: true}) },
		func() { s.OnVisit(protocol.Visit{TabID: 1}) },
		func() { s.Begin(screen.Action{Tab: 1}) },
	} {
		if prepare(); (s.OnPaused(remove) == nil) != (i == 0) {
			t.Errorf("step %d", i)
		}
	}
}

func TestOnlyWhatAnActionSetsOffToItsOwnSiteIsWorthAQuestion(t *testing.T) {
	s, poll, save := newScreen(t, ""), request(reader, "POST", reader+"sync"), request(reader, "POST", reader+"save")
	s.OnUnprompted(poll)
	s.OnUnprompted(poll)
	s.OnUnprompted(save)
	s.Begin(screen.Action{Tab: 1})
	for _, r := range []protocol.Outgoing{poll, request(reader, "POST", reader+"heartbeat"), request(reader, "POST", "https://t.example/e"), save} {
		s.OnBlocked(r)
	}
	s.OnVisit(protocol.Visit{TabID: 1})
	s.OnBlocked(request(reader, "POST", reader+"loaded"))
	if stops := s.End(); len(stops) != 1 || stops[0].Request.URL != save.URL {
		t.Errorf("got %+v", stops)
	}
}

func TestAPathThatServesManyOperationsCannotBeMarkedAsReading(t *testing.T) {
	for path, want := range map[string]bool{"search?q=a": true, "ajax?action=search": false} {
		if got := screen.MayBeMarkedReading(request(reader, "POST", reader+path)); got != want {
			t.Errorf("%s: got %t", path, got)
		}
	}
}

func TestAStoppedFetchIsToldApartFromAHeartbeat(t *testing.T) {
	for action, want := range map[string]bool{"get-news": true, "heartbeat": false} {
		if stop := newScreen(t, "").OnBlocked(request(reader, "POST", reader+"ajax?action="+action)); !stop.Routine || stop.Fetches != want {
			t.Errorf("%s: got %+v", action, stop)
		}
	}
}
