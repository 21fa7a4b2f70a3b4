// Package audit tells the audit record and the webhooks how runs go, and what was denied.
package audit

import (
	"context"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/policy"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/access"
	"github.com/rigger/rigger/internal/store"
)

// Recorder writes nothing that a secret or a private owner keeps from people at large.
type Recorder struct {
	Store   *store.Store
	Policy  *policy.Policy
	Privacy *access.Privacy
}

// anybody is signed in, and belongs nowhere.
var anybody resource.Caller

// Run tells of a locked run's status, unless that has been told of.
func (s *Recorder) Run(ctx context.Context, tx *store.Tx, run *resource.Run) error {
	if !ofInterest(run) {
		return nil
	}
	fresh, err := tx.MarkTold(ctx, run)
	if err != nil || !fresh {
		return err
	}
	entry, data := resource.AuditEntry{Action: run.Status.Event()}.About(run), s.describe(run)
	if !run.Status.Finished() {
		return tx.Emit(ctx, run.Status.Event(), data)
	}
	// A run keeps only its last question, and may have been approved for earlier ones.
	earlier, err := tx.Endorsements(ctx, run.ID)
	if err != nil {
		return err
	}
	for _, given := range earlier {
		if !slices.Contains(entry.Approvals, given) {
			entry.Approvals = append(entry.Approvals, given)
		}
	}
	if s.Privacy.MayReadRun(anybody, run) == nil {
		data.Approvals = entry.Approvals
	}
	entry.Outcome, entry.Code, entry.Detail = string(run.Status), data.Code, string(run.Action)
	if run.Status == resource.RunCancelled && run.CancelledBy != "" {
		entry.Detail += ", cancelled by " + run.CancelledBy
	}
	if run.Plan != nil && s.Privacy.MayReadRun(anybody, run) == nil {
		entry.Detail += exceptions(run.Plan.Findings)
	}
	actor := resource.Caller{User: resource.System, Via: run.Via}
	if run.Error.Denies() {
		actor.User = run.Requester
		open := s.Privacy.MayReadLog(anybody, run) == nil
		entry.Outcome, entry.Detail = resource.OutcomeDenied, entry.Detail+": "+grounds(run.Error, open)
		if open {
			data.Reason = run.Error.Message
		}
		if err := tx.Emit(ctx, resource.EventDenied, data); err != nil {
			return err
		}
	}
	if err := tx.Audit(ctx, actor, entry); err != nil {
		return err
	}
	return tx.Emit(ctx, run.Status.Event(), data)
}

// exceptions names those under which some findings have only informed.
func exceptions(findings []resource.Finding) string {
	var named []string
	for _, finding := range findings {
		if finding.Exception != nil {
			named = append(named, "; "+finding.Scanner+" "+finding.Rule+" excepted by "+finding.Exception.Approver)
		}
	}
	return strings.Join(resource.Distinct(named), "")
}

// ofInterest leaves out the checks and plans that nobody asked for one by one. A batch's plan counts only if the gate
// denies it, since the item then has no other run.
func ofInterest(run *resource.Run) bool {
	switch {
	case run.Status == resource.RunPlanning:
		return false
	case !run.Background:
		return true
	}
	return run.Requester != resource.System && (run.BatchID == "" || run.Error.Denies())
}

func (s *Recorder) describe(run *resource.Run) resource.EventData {
	known := resource.AuditEntry{}.About(run)
	data := resource.EventData{
		Resource: run.ResourceName, Owner: run.Owner, Environment: run.Environment,
		RunID: run.ID, BatchID: run.BatchID, Status: string(run.Status), Action: string(run.Action),
		Actor: run.Requester, Via: run.Via, PlanDigest: known.PlanDigest, GuardrailsVersion: run.GuardrailsVersion,
	}
	if run.Error != nil && run.Status.Finished() {
		data.Code = run.Error.Code
	}
	if s.Privacy.MayReadRun(anybody, run) == nil {
		data.Approvals = known.Approvals
	}
	if run.Status == resource.RunWaiting {
		data.Awaits = run.Approval.Kind
		if s.Privacy.MayReadLog(anybody, run) == nil {
			data.Reason = strings.Join(run.Approval.Reasons, " ")
		}
	}
	return data
}

// grounds words a denial. Its message can quote a value, so unless that is open to all, it gives only names.
func grounds(denial *resource.Error, open bool) string {
	switch {
	case open:
		return denial.Message
	case denial.Rule != "":
		return "by the rule " + denial.Rule
	case denial.Field != "":
		return denial.Code + " at " + denial.Field
	}
	return denial.Code
}
