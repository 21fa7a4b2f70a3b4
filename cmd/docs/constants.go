package main

import (
	"go/token"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	codeName    = regexp.MustCompile(`^[cC]ode[A-Z]`)
	literalCode = regexp.MustCompile(`(?:resource\.Errorf\(|Error\{Code: )"([a-z_]+)"`)
	// metric matches a name with its help, and with the labels of a vector.
	metric = regexp.MustCompile(`"(rigger_\w+)",\s+(?:Help: +)?"([^"]+)"(?:[^}"]*\}, \[\]string\{(.*)\})?`)
)

// errorCodes lists the constants whose names begin with Code. If several have one value, any of them can explain it.
func errorCodes(p *page) {
	p.say("# Error codes")
	p.say("```json\n%s\n```", `{"code": "run_active", "message": "...", "hint": "...", "run_id": "..."}`)
	p.say("A code never changes its meaning. The `message` has the cause, and the `hint` has the next step for the case " +
		"at hand. A refused request has changed nothing, and a failed run lists what it did change under `effects`. " +
		"An HTTP error has the message under `detail`. " +
		"A run tries a passing fault again, and fails with it only after `worker.retry_for`.")
	explained := map[string]string{}
	for _, c := range p.constants {
		code, err := strconv.Unquote(c.value)
		if err != nil || !codeName.MatchString(c.name) {
			continue
		}
		if !strings.Contains(explained[code], nextStep) {
			explained[code] = meaning(c.name, c.doc)
		}
	}
	p.table("Code", "Cause", "Next step")
	for _, code := range slices.Sorted(maps.Keys(explained)) {
		cause, next, found := strings.Cut(explained[code], nextStep)
		if !found {
			p.complain("the constant for %s needs the comment: NAME means that ...%s...", code, nextStep)
		}
		p.row(quoted(code), cause, capitalised(next))
	}
	for name, text := range p.files {
		for _, literal := range literalCode.FindAllStringSubmatch(text, -1) {
			p.complain("%s: the code %s needs a constant whose name begins with Code or code", name, literal[1])
		}
	}
}

const nextStep = " Next step: "

func exitCodes(p *page) {
	p.say("## Exit codes")
	p.table("Code", "Meaning")
	for _, c := range p.constants {
		if _, err := strconv.Atoi(c.value); err == nil && strings.HasPrefix(c.name, "exit") {
			p.row(c.value, p.sentence(c.name, c.doc))
		}
	}
}

// limits lists the constants whose lines end in a remark such as "Limit: bytes in a request's body."
func limits(p *page) {
	p.say("# Limits")
	p.say("Rigger refuses what is past a limit, unless the row says otherwise. What it has stored always opens.")
	p.table("What", "Limit")
	for _, c := range p.constants {
		what, marked := strings.CutPrefix(c.remark, "Limit: ")
		if !marked {
			continue
		}
		limit, err := types.Eval(token.NewFileSet(), nil, token.NoPos, c.value)
		if err != nil {
			p.complain("%s: the limit %s must be a plain number: %w", c.file, c.name, err)
			continue
		}
		p.row(capitalised(what), amount(limit.Value.String(), what))
	}
}

func amount(number, what string) string {
	size, err := strconv.Atoi(number)
	switch {
	case err != nil || !strings.HasPrefix(what, "bytes"):
		return number
	case size%(1<<20) == 0:
		return strconv.Itoa(size>>20) + " MiB"
	default:
		return strconv.Itoa(size>>10) + " KiB"
	}
}

func metrics(p *page) {
	p.say("# Metrics")
	p.say("```promql\nmax(rigger_queue_depth)\nsum(rigger_active_runs)\n```")
	p.say("Every process reports the figures of the whole installation from the database, so take their `max`. " +
		"Those that go by status have the label `status`. Those of a pool have the label `pool`, " +
		"which is `(database)` for the workers that are in none. Each worker also reports its own work, so take the `sum` of that.")
	p.table("Metric", "Reported by", "Meaning")
	for _, name := range slices.Sorted(maps.Keys(p.files)) {
		reporter := "every process"
		if strings.HasPrefix(name, "worker/") {
			reporter = "each worker"
		}
		for _, found := range metric.FindAllStringSubmatch(p.files[name], -1) {
			series := found[1]
			if found[3] != "" {
				series += "{" + strings.ReplaceAll(found[3], `"`, "") + "}"
			}
			p.row(quoted(series), reporter, found[2])
		}
	}
}

// sentence returns what a comment says of a name, and complains if that is nothing.
func (p *page) sentence(name, comment string) string {
	said := meaning(name[strings.LastIndex(name, ".")+1:], comment)
	if said == "" {
		p.complain("%s needs a comment that begins with its name", name)
	}
	return said
}
