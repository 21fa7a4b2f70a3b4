package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rigger/rigger/client"
)

// The results of an upgrade, beside the status of an item that has not ended well.
const (
	skipped     = "skipped"
	upgraded    = "upgraded"
	retagged    = "retagged"
	proposed    = "pull_request"
	needsInputs = "needs_inputs"
)

// upgrade is what becomes of one resource in a rollout.
type upgrade struct {
	Name           string        `json:"name"`
	Environment    string        `json:"environment,omitempty"`
	From           string        `json:"from"`
	To             string        `json:"to"`
	Result         string        `json:"result"`
	Plan           *client.Plan  `json:"plan,omitempty"`
	BatchID        string        `json:"batch_id,omitempty"`
	RunID          string        `json:"run_id,omitempty"`
	PullRequestURL string        `json:"pull_request_url,omitempty"`
	Error          *client.Error `json:"error,omitempty"`
	// Needs are the required inputs that it lacks, and Drops those of its own that the new version does not take.
	Needs []string `json:"needs,omitempty"`
	Drops []string `json:"drops,omitempty"`
	// Tags are the keys of the required tags that are behind.
	Tags []string `json:"tags,omitempty"`

	fromLabel, toLabel string
}

// upgradesOf returns the results as they stand before there is a batch.
func upgradesOf(forecast *client.BatchForecast) []*upgrade {
	all := []*upgrade{}
	for _, one := range forecast.Upgrades {
		u := &upgrade{
			Name: one.Name, Environment: one.Environment, From: one.From, To: one.To, Result: skipped, Error: one.Skipped,
			Needs: one.Needs, Drops: one.Drops, Tags: one.Tags, fromLabel: one.FromLabel, toLabel: one.ToLabel,
		}
		if u.lacks() {
			u.Result = needsInputs
		}
		all = append(all, u)
	}
	return all
}

func (u *upgrade) lacks() bool { return len(u.Needs) > 0 }

// upgrades returns a result for each item of a rollout, with what the forecast said of it.
func (w *batchWatcher) upgrades(foreseen []*upgrade, success string) (all []*upgrade) {
	for _, item := range w.batch.Items {
		u := &upgrade{Name: item.Name, Environment: item.Environment}
		at := slices.IndexFunc(foreseen, func(known *upgrade) bool { return known.Name == item.Name })
		if at >= 0 {
			u = foreseen[at]
		}
		u.Result, u.Error, u.PullRequestURL = string(item.Status), item.Error, item.PullRequestURL
		u.BatchID, u.RunID = w.batch.ID, cmp.Or(item.RunID, item.PlanRunID)
		u.Plan = cmp.Or(w.plans[item.Name], madePlan(item))
		switch item.Status {
		case client.ItemSucceeded:
			u.Result = success
		case client.ItemProposed:
			u.Result = proposed
		}
		all = append(all, u)
	}
	return all
}

func (u *upgrade) row() []string {
	return []string{u.Name, u.fromLabel, u.toLabel, tally(u.Plan), u.Result, u.note()}
}

func (u *upgrade) retagRow() []string {
	return []string{u.Name, strings.Join(u.Tags, ", "), tally(u.Plan), u.Result, u.note()}
}

func (u *upgrade) note() string {
	if u.Error != nil {
		return u.Error.Message
	}
	return strings.Join(strings.Fields(providersNote(u.Plan)+" "+u.inputsNote()+" "+u.PullRequestURL), " ")
}

// inputsNote says what an upgrade needs and drops.
func (u *upgrade) inputsNote() string {
	var parts []string
	if len(u.Needs) > 0 {
		parts = append(parts, "Needs "+strings.Join(u.Needs, ", ")+".")
	}
	if len(u.Drops) > 0 {
		parts = append(parts, "Drops "+strings.Join(u.Drops, ", ")+".")
	}
	return strings.Join(parts, " ")
}
