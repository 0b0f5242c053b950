package recovery

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"bsk/client"
	"bsk/e2e/rig"
)

var (
	faults = flag.Int("faults", 9, "how many faults the fault test causes")
	seed   = flag.Uint64("seed", 1, "what chooses its faults and their moments")
)

// saboteur runs commands, and kills something while they run.
type saboteur struct {
	*shop
	random     *rand.Rand
	stopWorker func()
	caused     int
	tally      map[string]int
}

// effectOf is what a command told the agent. A client that was killed has told it nothing.
func effectOf(result rig.Result) client.EffectState {
	var failure client.Error
	switch {
	case result.Exit == 0:
		return client.EffectCommitted
	case json.Unmarshal([]byte(result.Stdout), &failure) == nil && failure.Effect() != "":
		return failure.Effect()
	default:
		return client.EffectUnknown
	}
}

// sabotage causes a fault at a random moment within span of a command's start.
func (s *saboteur) sabotage(span time.Duration, args ...string) rig.Result {
	daemon, victim := s.daemon(), s.caused%3
	s.caused++
	running := rig.Begin(s.t, s.Command(append(args, "--json")...))
	time.Sleep(time.Duration(s.random.Float64() * float64(span)))
	switch victim {
	case 0:
		_ = running.Process.Kill()
	case 1:
		s.Host.Kill(s.t, daemon)
		s.Host.StartDaemon(s.t)
	default:
		s.stopWorker()
	}
	return running.Wait()
}

// persist repeats a command that is safe to repeat.
func (s *saboteur) persist(args ...string) {
	rig.Eventually(s.t, fmt.Sprint(args, " succeeds"), func() bool { return s.Run(args...).Exit == 0 })
}

func (s *saboteur) check(number int, when string, told client.EffectState) {
	s.page.Eval("0") // any click that the page has taken is over
	s.tally[when+" "+string(told)]++
	placed := s.orders(number)
	if placed > 1 || told == client.EffectNone && placed != 0 || told == client.EffectCommitted && placed != 1 {
		s.t.Fatalf("order %d, %s: told %s, and placed %d times\n%s", number, when, told, placed, s.Do("ledger", "status"))
	}
}

func (s *saboteur) order(number int, span time.Duration) {
	s.page.Eval("number.value = " + strconv.Itoa(number))
	click := []string{"click", "button", "--idempotency-key", fmt.Sprint("order-", number)}
	s.check(number, "first try", effectOf(s.sabotage(span, click...)))
	s.persist("tab", "list")
	s.check(number, "repeat", effectOf(s.Run(append(click, "--json")...)))
	for _, operation := range rig.JSON[client.Ledger](s.Run("ledger", "status", "--limit", "1", "--json")).Operations {
		if operation.IdempotencyKey == click[3] {
			s.check(number, "ledger", operation.EffectState)
		}
	}
	s.persist("observe")
}

// lendAgain returns the tab and borrows it, with a fault in one of the two.
func (s *saboteur) lendAgain(span time.Duration) {
	inReturn := s.random.IntN(2) == 0
	if inReturn {
		s.sabotage(span, "tab", "return", s.tab)
	}
	rig.Eventually(s.t, "the tab is returned", func() bool {
		return s.Run("tab", "return", s.tab).Exit <= 1 // or is not borrowed
	})
	rig.Equal(s.t, s.place(), s.home)
	if !inReturn {
		s.sabotage(span, "tab", "borrow", s.tab)
	}
	s.persist("tab", "borrow", s.tab)
}

func TestNoFaultDoublesAnOrderOrLosesATab(t *testing.T) {
	s := &saboteur{shop: newShop(t), random: rand.New(rand.NewPCG(*seed, 0)), tally: map[string]int{}}
	s.stopWorker = s.workerStopper()
	front := s.browser()
	s.place = func() string { return front.Eval(s.placeScript()) }
	front.Eval(`chrome.runtime.sendMessage({kind: "prefer", preferences: {confirmBorrow: false, allowHelp: true}})`)
	s.Do("tab", "borrow", s.tab)
	s.Do("observe")
	// Faults are spread over the time that a click takes here.
	began := time.Now()
	s.Do("click", "button")
	span := time.Since(began)

	for number := 1; s.caused < *faults; number++ {
		if number%4 == 0 {
			s.lendAgain(span / 3)
		} else {
			s.order(number, span)
		}
	}
	s.Do("tab", "return", s.tab)
	rig.Equal(t, s.place(), s.home)
	for number := range *faults + 1 {
		if placed := s.orders(number); placed > 1 {
			t.Errorf("order %d was placed %d times", number, placed)
		}
	}
	if s.tally["repeat committed"] == 0 {
		t.Error("no order was placed at all")
	}
	t.Logf("seed %d, %d faults: %v", *seed, s.caused, s.tally)
}
