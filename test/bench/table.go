package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"
)

const tableHead = "| Measure | Rigger | Compared with | Result | Target | Met |\n|---|---|---|---|---|---|\n"

// row is one line of the table. A row without a target only informs.
type row struct {
	measure, rigger, baseline, result, target string
	met                                       bool
}

func (r row) markdown(small bool) string {
	verdict := "no"
	switch {
	case r.target == "":
		verdict = ""
	case small:
		verdict = "not judged"
	case r.met:
		verdict = "yes"
	}
	return fmt.Sprintf("| %s | %s | %s | %s | %s | %s |", r.measure, r.rigger, r.baseline, r.result, r.target, verdict)
}

// share is the row of a time that may be at most limit times the baseline's.
func share(measure string, rigger, baseline time.Duration, limit float64) row {
	ratio := rigger.Seconds() / baseline.Seconds()
	return row{measure, span(rigger), span(baseline), fmt.Sprintf("%.3g of it",
		ratio), fmt.Sprintf("at most %.3g", limit), ratio <= limit}
}

// speedup is the row of a time that the baseline's must be at least factor times.
func speedup(measure string, rigger, baseline time.Duration, factor float64) row {
	ratio := baseline.Seconds() / rigger.Seconds()
	return row{measure, span(rigger), span(baseline), fmt.Sprintf("%.2f times faster",
		ratio), fmt.Sprintf("at least %g", factor), ratio >= factor}
}

// slower is the row of a time that may be at most limit longer than the baseline's.
func slower(measure string, rigger, baseline, limit time.Duration) row {
	more := rigger - baseline
	result := fmt.Sprintf("%+.2f s", more.Seconds())
	return row{measure, span(rigger), span(baseline), result, "at most " + span(limit) + " more", more <= limit}
}

func span(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprintf("%.3g ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.2f s", d.Seconds())
}

func megabytes(bytes int64) string { return fmt.Sprintf("%.0f MB", float64(bytes)/1e6) }

// percentile returns the smallest value that is at or above p percent of the values.
func percentile[T cmp.Ordered](values []T, p float64) T {
	rank := int(math.Ceil(p * float64(len(values)) / 100))
	return slices.Sorted(slices.Values(values))[max(rank, 1)-1]
}

func median[T ~int64](values []T) T {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
