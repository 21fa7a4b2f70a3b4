// Package seeded is imported by tests for its effect: property tests then draw the same cases on every run, unless
// -rapid.seed asks for others.
package seeded

import (
	"flag"

	_ "pgregory.net/rapid" // It defines the flag.
)

func init() {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
}
