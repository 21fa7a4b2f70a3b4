package batch

import (
	"cmp"
	"context"
	"slices"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/store"
)

// Approve gives all that the caller may of what a batch asks.
func (e *Engine) Approve(
	ctx context.Context, caller resource.Caller, id string, decision resource.Decision,
) (*resource.Batch, error) {
	return e.act(ctx, caller, id, "approve", decision.Comment, func(p *pass) error {
		return p.decide(ctx, caller, resource.Approved, decision)
	})
}

// Reject ends a batch whose plans wait, or else the waiting runs that the caller may decide on.
func (e *Engine) Reject(
	ctx context.Context, caller resource.Caller, id string, decision resource.Decision,
) (*resource.Batch, error) {
	return e.act(ctx, caller, id, "reject", decision.Comment, func(p *pass) error {
		return p.decide(ctx, caller, resource.Rejected, decision)
	})
}

// DecideLed takes a verdict on a stack's locked run for one on its batch, and brings the run up to date.
func (e *Engine) DecideLed(
	ctx context.Context, tx *store.Tx, caller resource.Caller, run *resource.Run, verdict string, d resource.Decision,
) error {
	var led *resource.Run
	err := e.within(ctx, tx, run.LeadsBatchID, func(p *pass) error {
		led = p.lead.Run
		return p.decide(ctx, caller, verdict, d)
	})
	if err == nil {
		*run = *led
	}
	return err
}

func (p *pass) decide(ctx context.Context, caller resource.Caller, verdict string, decision resource.Decision) error {
	b, now := p.batch, resource.Now()
	if err := p.heedEnds(ctx); err != nil {
		return err
	}
	if err := p.mayDecide(caller, b, verdict); err != nil {
		return err
	}
	question := b.Question()
	if ownQuestion(b) == "" {
		return p.decideRuns(ctx, caller, verdict, decision)
	}
	if question == b.Review {
		p.staff()
	}
	if err := question.Decide(caller, verdict, decision, p.Privacy.SpeaksFor(caller), now); err != nil {
		return err
	}
	question.TokenIssuers = resource.Distinct(slices.Concat(question.TokenIssuers, caller.TokenIssuers))
	b.Approval = question
	if question == b.Review && p.lead == nil {
		if err := p.auditItems(ctx, caller, verdict); err != nil {
			return err
		}
	}
	switch {
	case verdict == resource.Rejected && b.Kind == resource.BatchRollout:
		// Other owners' items may be at work, which are not this caller's to cut off.
		p.end(resource.BatchCancelled, question.Rejection())
	case verdict == resource.Rejected:
		p.cancel(caller.User, decision.Comment, question.Rejection())
	case question == b.Confirmation && b.Review.Open():
		b.Review.ExpiresAt = now.Add(p.Config.ApprovalTTL)
	case question.Open():
		return p.announceTally(ctx)
	}
	return nil
}

// auditItems records a verdict on the batch's review under each resource and plan that it is about, where an auditor
// looks for it.
func (p *pass) auditItems(ctx context.Context, caller resource.Caller, verdict string) error {
	for _, item := range p.batch.Items {
		if !slices.ContainsFunc(item.Reviews, p.Privacy.SpeaksFor(caller)) {
			continue
		}
		entry := resource.AuditEntry{
			Action: "run.approve", Resource: item.Name, RunID: item.PlanRunID, Owner: item.Holder().Owner,
			Requester: p.batch.Requester, Detail: "with the rest of batch " + p.batch.ID,
		}
		if verdict == resource.Rejected {
			entry.Action = "run.reject"
		}
		if item.Plan != nil {
			entry.PlanDigest = item.Plan.Digest
		}
		if err := p.tx.Audit(ctx, caller, entry); err != nil {
			return err
		}
	}
	return nil
}

// staff has the batch's review need as many people as the guardrails ask by now.
func (p *pass) staff() {
	b := p.batch
	for _, item := range b.Items {
		item.Reviews = p.Privacy.Policy.Staffed(item.Reviews, item.Environment)
	}
	if p.lead != nil {
		b.Whole = p.Privacy.Policy.Staffed(b.Whole, p.lead.Run.Environment)
	}
	due, _ := b.Asks()
	b.Review.Require(due)
}

// announceTally tells of an approval that leaves the batch's review open.
func (p *pass) announceTally(ctx context.Context) error {
	if resource.Tally(p.batch.Review.Reviews) == "" {
		return nil
	}
	if p.lead == nil {
		return p.Notices.AnnounceQuestion(ctx, p.tx, p.batch)
	}
	run := *p.lead.Run
	run.Approval = p.batch.Review
	return p.Notices.AnnounceTally(ctx, p.tx, p.lead.Stack, &run)
}

// decideRuns gives the verdict to each waiting run that the caller may decide on.
func (p *pass) decideRuns(ctx context.Context, caller resource.Caller, verdict string, decision resource.Decision) error {
	stale := decision.PlanDigest != "" && decision.PlanDigest != p.batch.Question().PlanDigest
	if stale && verdict == resource.Approved {
		return resource.PlanChanged()
	}
	waiting := p.itemsWhere(func(item *resource.BatchItem) bool { return item.Status == resource.ItemWaiting })
	if _, err := p.hold(ctx, waiting); err != nil {
		return err
	}
	var refusal error
	decided := false
	for _, item := range waiting {
		decision.PlanDigest = item.Wait.PlanDigest
		err := p.tx.Attempt(ctx, func() error { return p.decideRun(ctx, caller, item.RunID, verdict, decision) })
		if err != nil && !resource.IsFinal(err) {
			return err
		}
		decided, refusal = decided || err == nil, cmp.Or(refusal, err)
	}
	if decided {
		return nil
	}
	return refusal
}

func (p *pass) decideRun(ctx context.Context, caller resource.Caller, id, verdict string, d resource.Decision) error {
	res, run, err := p.tx.LockRun(ctx, id)
	if err != nil {
		return err
	}
	if err := p.Approvals.Decide(ctx, p.tx, caller, res, run, verdict, d); err != nil {
		return err
	}
	entry := resource.AuditEntry{Action: "run.approve", Detail: d.Comment}.About(run)
	if verdict == resource.Rejected {
		entry.Action = "run.reject"
	}
	return p.tx.Audit(ctx, caller, entry)
}

// mayDecide says why the caller can answer no part of what a batch asks, or returns nil.
func (e *Engine) mayDecide(caller resource.Caller, b *resource.Batch, verdict string) error {
	question := b.Question()
	switch {
	case b.Error != nil && b.Error.Code == resource.CodeStalePlan:
		return b.Error
	case question == nil || b.Ending != "":
		return resource.Errorf(resource.CodeConflict, "The batch waits for no decision.")
	case ownQuestion(b) == "":
		return e.mayDecideRuns(caller, b, verdict)
	case question.Kind == resource.Review:
		return e.Approvals.MayReview(caller, b.Requester, question.Reviews, verdict)
	case b.Preview && verdict == resource.Approved && caller.User != b.Requester:
		return resource.Errorf(resource.CodeForbidden, "Only %s, who asked for this preview, can apply it.", b.Requester)
	case verdict == resource.Approved:
		return mayLetGoOn(caller, b)
	}
	return maySteer(caller, b)
}

// mayDecideRuns foretells what the runs themselves will say.
func (e *Engine) mayDecideRuns(caller resource.Caller, b *resource.Batch, verdict string) (refusal error) {
	for _, item := range b.Items {
		if item.Status != resource.ItemWaiting {
			continue
		}
		var err error
		if item.Wait.Kind == resource.Review {
			err = e.Approvals.MayReview(caller, b.Requester, item.Wait.Reviews, verdict)
		} else if !caller.Owns(item.Holder().Owner) {
			err = resource.Errorf(resource.CodeForbidden, "Only %s may confirm what %s would do.", item.Holder().Owner, item.Name)
		}
		if err == nil {
			return nil
		}
		refusal = cmp.Or(refusal, err)
	}
	return refusal
}
