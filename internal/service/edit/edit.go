// Package edit reads states for people, and makes the hand edits: forget, restore and cut.
package edit

import (
	"context"
	"errors"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/policy"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/judge"
	"github.com/rigger/rigger/internal/service/ledger"
	"github.com/rigger/rigger/internal/service/notice"
	"github.com/rigger/rigger/internal/service/request"
	"github.com/rigger/rigger/internal/service/seal"
	"github.com/rigger/rigger/internal/store"
)

// Editor changes a state or a reference without running Terraform.
type Editor struct {
	Config   *config.Config
	Store    *store.Store
	Policy   *policy.Policy
	Secrets  *seal.Keeper
	Notices  *notice.Sender
	Ledger   *ledger.Ledger
	Judge    *judge.Judge
	Requests *request.Desk
}

// editing is a hand edit that has been worked out, with nothing stored yet.
type editing struct {
	// asks says what it does, for whoever reviews it.
	asks string
	// spec and objects are the resource's as the edit leaves them.
	spec    resource.Spec
	objects []resource.Object
	entry   resource.AuditEntry
	// write stores all of it but the resource's record, which it brings up to date.
	write func() error
}

// edit makes a hand edit of a locked resource that has no run. If the gate calls for a review, it changes nothing and
// returns the run that waits for that.
func (s *Editor) edit(
	ctx context.Context, tx *store.Tx, caller resource.Caller, res *resource.Resource,
	edit resource.HandEdit, e editing,
) (*resource.Run, error) {
	run := request.NewRun(ctx, caller, res, res, request.Order{Request: resource.Request{Action: resource.Apply}})
	run.Options.Edit, run.Asks = &edit, []string{e.asks}
	run.Entitle(res, res)
	needed, err := s.judgeEdit(ctx, tx, res, run, e)
	switch {
	case err != nil:
		return nil, err
	case needed == nil:
		if err := s.writeEdit(ctx, tx, caller, res, e); err != nil {
			return nil, err
		}
		res.Settle()
		if err := tx.SaveResource(ctx, res); err != nil {
			return nil, err
		}
		if edit.Cut != "" {
			return nil, nil // A cut has news of its own.
		}
		return nil, s.Notices.TellOwner(ctx, tx, caller, res, "edited its state", e.asks)
	}
	if err := errors.Join(run.Claim(resource.Now()), run.Hold(*needed, resource.Now()),
		tx.InsertRun(ctx, run, res)); err != nil {
		return nil, err
	}
	entry := resource.AuditEntry{Action: "request.apply", Detail: e.asks}.About(run)
	return run, errors.Join(s.Ledger.Save(ctx, tx, res, run), tx.Audit(ctx, caller, entry))
}

// ResumeEdit takes the run of a hand edit, which has just been approved, to the gate again and then to its end.
func (s *Editor) ResumeEdit(ctx context.Context, tx *store.Tx, res *resource.Resource, run *resource.Run) error {
	if err := run.Claim(resource.Now()); err != nil {
		return err
	}
	var e editing
	var err error
	switch edit := run.Options.Edit; {
	case edit.Forget != "":
		e, _, err = s.forgetting(ctx, tx, res, edit.Forget)
	case edit.Cut != "":
		e, err = s.cutting(ctx, tx, res, edit.Cut, run.Requester)
	default:
		e, _, err = s.restoring(ctx, tx, res, edit.Restore)
	}
	var needed *resource.Approval
	if err == nil {
		needed, err = s.judgeEdit(ctx, tx, res, run, e)
	}
	refusal, refused := errors.AsType[*resource.Error](err)
	switch {
	case refused && resource.IsFinal(err):
		return run.Finish(resource.RunFailed, refusal, resource.Now())
	case err != nil:
		return err
	case needed != nil:
		return run.Hold(*needed, resource.Now())
	}
	e.entry.RunID = run.ID
	if err := errors.Join(run.BeginApply(resource.Now()), s.writeEdit(ctx, tx, *run.Caller, res, e)); err != nil {
		return err
	}
	run.Revision = res.Revision
	return run.Finish(resource.RunSucceeded, nil, resource.Now())
}

// judgeEdit returns the approval that a hand edit needs or, if it needs none, presents its pass.
func (s *Editor) judgeEdit(
	ctx context.Context, tx *store.Tx, res *resource.Resource, run *resource.Run, e editing,
) (*resource.Approval, error) {
	held, err := s.Ledger.At(ctx, tx.Queries, res, res.Revision)
	if err != nil {
		return nil, err
	}
	wanted := *held
	wanted.Spec = e.spec
	// Nothing else changes the resource while the run waits, so the run's id stands for all that was shown.
	plan := &resource.Plan{Digest: run.ID, Objects: e.objects, CostBefore: held.Cost, CostAfter: held.Cost}
	question, err := s.Judge.Question(ctx, tx.Queries, judge.Change{Run: run, Existing: res, Held: held, Wanted: &wanted},
		plan)
	if err != nil {
		return nil, err
	}
	verdict, err := s.Judge.Gate(question)
	tx.Present(verdict.Pass)
	plan.CostBefore, plan.CostAfter = res.Billed(), res.Billed()
	run.Plan = plan
	if verdict.Approval != nil {
		verdict.Approval.Reasons = append([]string{"It asks: " + e.asks}, verdict.Approval.Reasons...)
		verdict.Approval.ExpiresAt = resource.Now().Add(s.Config.ApprovalTTL)
	}
	return verdict.Approval, err
}

func (s *Editor) writeEdit(
	ctx context.Context, tx *store.Tx, caller resource.Caller, res *resource.Resource, e editing,
) error {
	if err := e.write(); err != nil {
		return err
	}
	e.entry.Resource = res.Name
	return errors.Join(s.Ledger.Appraise(ctx, tx.Queries, res, false), tx.Audit(ctx, caller, e.entry))
}

// losing returns an object as an edit that drops it from the state leaves it.
func losing(object resource.Object) resource.Object {
	object.Action, object.After, object.Sensitive = resource.Forget, nil, nil
	return object
}
