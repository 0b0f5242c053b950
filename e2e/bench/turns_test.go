package bench

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"bsk/e2e/rig"
)

// side is one of the things that a row compares. start prepares the process of round i, and check proves that its work was done.
type side struct {
	// every is how many rounds pass for each one of this side's.
	every int
	start func(i int) *exec.Cmd
	check func(i int, output string)
}

// run is one process, from its start to its exit.
type run struct{ began, ended time.Time }

// takeTurns returns each side's runs and its last output. BENCH_ROUNDS overrides the number of rounds.
func takeTurns(b *testing.B, rounds int, sides ...side) (runs [][]run, outputs []string) {
	if asked, err := strconv.Atoi(os.Getenv("BENCH_ROUNDS")); err == nil && asked > 0 {
		rounds = asked
	}
	runs, outputs = make([][]run, len(sides)), make([]string, len(sides))
	for round := -1; round < rounds; round++ { // the first warms up
		for turn := range sides {
			k := (turn + round + 1) % len(sides) // no side always follows the same other
			s := sides[k]
			if round > 0 && round%s.every != 0 {
				continue
			}
			cmd := s.start(round + 1)
			began := time.Now()
			result := rig.Run(b, cmd)
			if round >= 0 {
				runs[k] = append(runs[k], run{began, time.Now()})
			}
			outputs[k] = result.OK()
			s.check(round+1, outputs[k])
		}
	}
	return runs, outputs
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func medianTime(runs []run) float64 {
	var times []float64
	for _, r := range runs {
		times = append(times, r.ended.Sub(r.began).Seconds()*1000)
	}
	return median(times)
}

// isChosen says whether a row's name matches the pattern in BENCH_ONLY.
func isChosen(name string) bool { return regexp.MustCompile(os.Getenv("BENCH_ONLY")).MatchString(name) }
