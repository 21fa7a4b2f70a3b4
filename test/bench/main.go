// Command bench measures Rigger against plain Terraform on one machine and one moto, and prints a Markdown table.
// It reads /proc, so it needs Linux. docs/contributors/performance.md describes the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/rigger/rigger/sandbox/process"
)

// A benchmark starts the sandbox that it needs and returns its rows of the table.
type benchmark func(ctx context.Context, s *session) ([]row, error)

// benchmarks is filled by the init function of each benchmark's file.
var benchmarks = map[string]benchmark{}

// session is what the benchmarks of one invocation share.
type session struct {
	program, portal string
	small           bool
	// dir holds every sandbox and baseline job.
	dir string
	// engine is the baseline's program, once it is known. See rig.baselineEngine.
	engine string
}

// size chooses between the size that a target is stated for and the one for -small.
func (s *session) size(full, small int) int {
	if s.small {
		return small
	}
	return full
}

func main() {
	log.SetFlags(log.Ltime)
	known := slices.Sorted(maps.Keys(benchmarks))
	s := &session{}
	flag.StringVar(&s.program, "rigger", "bin/rigger", "the `program` to measure")
	flag.StringVar(&s.portal, "portal", ".", "a `checkout` whose demo portal is built")
	flag.StringVar(&s.engine, "baseline", "", "terraform or tofu (default: whichever proves faster)")
	flag.BoolVar(&s.small, "small", false, "use small sizes, which try the benchmarks out and prove no target")
	flag.Usage = func() {
		fmt.Fprintf(flag.CommandLine.Output(), "Usage: bench [flags] [%s]...\n", strings.Join(known, "|"))
		flag.PrintDefaults()
	}
	flag.Parse()
	names := flag.Args()
	if len(names) == 0 {
		names = known
	}
	for _, name := range names {
		if benchmarks[name] == nil {
			log.Fatalf("There is no benchmark %q. Flags come first, then any of: %s.", name, strings.Join(known, ", "))
		}
	}
	if !slices.Contains(append([]string{""}, engines...), s.engine) {
		log.Fatalf("-baseline is %s, not %q.", strings.Join(engines, " or "), s.engine)
	}
	if err := s.run(names); err != nil {
		log.Fatal(err)
	}
}

// run goes on after a benchmark that fails, and prints each one's rows as soon as it has them.
func (s *session) run(names []string) (failures error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	dir, remove, err := process.TempDir("")
	if err != nil {
		return err
	}
	defer remove()
	s.dir = dir
	log.Printf("The logs are in %s until the end", dir)
	fmt.Print(tableHead)
	for _, name := range names {
		log.Printf("Running %s", name)
		rows, err := benchmarks[name](ctx, s)
		for _, row := range rows {
			fmt.Println(row.markdown(s.small))
		}
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", name, err))
		}
		if ctx.Err() != nil {
			break
		}
	}
	return failures
}
