package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

const maxProblems = 20

// source remembers where each setting came from, by its path, such as owners.team-a.regions.0.
type source struct {
	file string
	// rulebook is the text of that part of it.
	rulebook string
	lines    map[string]int
	// unset names, for a setting, an environment variable that it uses and that had no value.
	unset map[string]string
}

// line returns the line of a setting or, for one that is left out, of the nearest section that should hold it.
func (s source) line(path string) int {
	for s.lines[path] == 0 && path != "" {
		path = path[:max(0, strings.LastIndex(path, "."))]
	}
	return s.lines[path]
}

// report collects problems, so that one start shows them all.
type report struct {
	source
	problems []problem
	// literal leaves ${NAME} as it is, in settings that a caller sent.
	literal bool
}

type problem struct {
	line int
	text string
}

func (r *report) add(path, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if path != "" {
		text = fmt.Sprintf("%.200s: %s", path, text)
	}
	name := r.unset[path]
	if name != "" {
		text += fmt.Sprintf(" The environment variable %s is not set.", name)
	}
	r.problems = append(r.problems, problem{r.line(path), text})
}

// require reports a setting that is empty. purpose completes the sentence "Set it to".
func (r *report) require(path, value, purpose string) {
	if value == "" {
		r.add(path, "This setting is missing. Set it to %s.", purpose)
	}
}

func (r *report) err() error {
	slices.SortFunc(r.problems, func(a, b problem) int { return cmp.Or(a.line-b.line, cmp.Compare(a.text, b.text)) })
	file := cmp.Or(r.file, "configuration")
	var errs []error
	for _, p := range r.problems[:min(len(r.problems), maxProblems)] {
		if p.line == 0 {
			errs = append(errs, fmt.Errorf("%s: %s", file, p.text))
		} else {
			errs = append(errs, fmt.Errorf("%s: line %d: %s", file, p.line, p.text))
		}
	}
	more := len(r.problems) - maxProblems
	if more > 0 {
		errs = append(errs, fmt.Errorf("%s: and %d more", file, more))
	}
	return errors.Join(errs...)
}

func join(path string, part any) string {
	return strings.TrimPrefix(fmt.Sprintf("%s.%v", path, part), ".")
}
