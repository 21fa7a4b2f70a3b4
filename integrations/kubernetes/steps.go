package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rigger/rigger/client"
)

// converge brings the resource one step nearer to the spec.
func (l *look) converge(ctx context.Context) (verdict, error) {
	if v, err := l.follow(ctx); err != nil || v != (verdict{}) {
		return v, err
	}
	found, err := l.rigger.Live(ctx, l.spec.Name)
	switch same := l.status.ObservedGeneration == l.object.GetGeneration(); {
	case err != nil:
		return verdict{}, err
	case found == nil && same && l.spec.TTL != "" && l.status.Created:
		return verdict{stalled, "Expired", l.spec.Name + " had a ttl and is gone. Change the spec to create it again."}, nil
	case found == nil:
		l.status.Outputs, l.status.Created = nil, false
	case found.ManagedBy != l.manager && !l.spec.TakeOver:
		return verdict{stalled, "NameTaken", fmt.Sprintf("%s exists, and is managed by %s. Set takeOver, or another name.",
			found.Name, cmp.Or(found.ManagedBy, "hand"))}, nil
	}
	if err := l.checkNumbers(ctx, found); err != nil {
		return verdict{}, err
	}
	desired, err := l.desired(ctx)
	if err != nil {
		return verdict{}, err
	}
	declared, err := l.rigger.DeclareOver(ctx, l.spec.Name, found, desired)
	if err != nil {
		return verdict{}, l.makeWay(ctx, err)
	}
	res := declared.Resource
	l.status.ID, l.status.Name = res.ID, res.Name
	switch {
	case declared.PullRequestURL != "":
		return verdict{
			reconciling, "AwaitingMerge", "Its inputs change only by pull request. Merge " + declared.PullRequestURL,
		}, nil
	case declared.Run != nil:
		l.status.RunID = declared.Run.ID
		return verdict{reconciling, "Applying", declared.Run.Standing()}, nil
	}
	if err := l.writeOutputs(ctx, res); err != nil {
		return verdict{}, err
	}
	return verdict{ready, "Ready", fmt.Sprintf("%s is %s.", res.Name, res.Status)}, nil
}

func (l *look) desired(ctx context.Context) (client.Desired, error) {
	desired := l.spec.desired()
	desired.ManagedBy = l.manager
	if desired.Owner == "" {
		me, err := l.rigger.Me(ctx)
		if err != nil {
			return desired, err
		}
		desired.Owner = cmp.Or(me.Groups...)
	}
	if err := l.readInputs(ctx, &desired); err != nil {
		return desired, err
	}
	return desired, nil
}

// follow says where the generation's run stands. It has no verdict once there is none to wait for.
func (l *look) follow(ctx context.Context) (verdict, error) {
	if l.status.RunID == "" {
		return verdict{}, nil
	}
	run, err := l.rigger.Run(ctx, l.status.RunID)
	switch {
	case client.CodeOf(err) == client.CodeNotFound:
	case err != nil:
		return verdict{}, err
	case run.Status == client.RunWaiting:
		return verdict{reconciling, "AwaitingApproval", run.Standing()}, nil
	case !run.Status.Finished() && run.Action == client.Destroy:
		return verdict{reconciling, "Destroying", run.Standing()}, nil
	case !run.Status.Finished():
		return verdict{reconciling, "Applying", run.Standing()}, nil
	// Someone said no, and is not asked again for the same. Nothing can change in an object that is being deleted.
	case run.Status == client.RunCancelled && run.Action != client.Destroy:
		return verdict{stalled, "Rejected", run.Standing()}, nil
	case run.Status != client.RunSucceeded && time.Since(*run.FinishedAt) < l.interval:
		return verdict{stalled, "Failed", run.Standing()}, nil
	}
	l.status.RunID = ""
	return verdict{}, nil
}

// makeWay calls off a run of the object's own that waits for a person, and that is no longer what the object asks for.
func (l *look) makeWay(ctx context.Context, cause error) error {
	if busy, ok := errors.AsType[*client.Error](cause); ok && busy.Code == client.CodeRunActive {
		run, err := l.rigger.Run(ctx, busy.RunID)
		me, meErr := l.rigger.Me(ctx)
		if err == nil && meErr == nil && run.Status == client.RunWaiting && run.Requester == me.User {
			_, _ = l.rigger.Cancel(ctx, run.ID) // If that fails, the next look tries again.
		}
	}
	return cause
}

// retire destroys the resource or lets it go. It has no verdict once the object may disappear.
func (l *look) retire(ctx context.Context) (verdict, error) {
	keep := l.spec.DeletionPolicy == "Keep"
	found, err := l.rigger.Live(ctx, l.spec.Name)
	switch {
	// A namespace that is being deleted loses its service account at once, and keeping needs nothing of Rigger.
	case keep && client.CodeOf(err) == client.CodeUnauthenticated:
		return verdict{}, nil
	case found == nil || found.ManagedBy != l.manager:
		return verdict{}, err
	case keep:
		_, err = l.rigger.Configure(ctx, found.ID, client.Settings{ManagedBy: new("")})
		return verdict{}, err
	}
	if v, err := l.follow(ctx); err != nil || v != (verdict{}) {
		return v, err
	}
	accepted, err := l.rigger.Destroy(ctx, found)
	if err != nil {
		return verdict{}, l.makeWay(ctx, err)
	}
	l.status.RunID = accepted.Run.ID
	return verdict{reconciling, "Destroying", accepted.Run.Standing()}, nil
}
