package store

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rigger/rigger/internal/resource"
)

var audit = newTable("audit", func(e *resource.AuditEntry) []column {
	return []column{
		{"id", &e.ID}, {"time", &e.Time}, {"actor", &e.Actor}, {"via", &e.Via}, {"action", &e.Action},
		{"resource", &e.Resource}, {"run_id", &e.RunID}, {"detail", &e.Detail},
		{"outcome", &e.Outcome}, {"code", &e.Code}, {"owner", &e.Owner}, {"requester", &e.Requester},
		{"plan_digest", &e.PlanDigest}, {"guardrails_version", &e.GuardrailsVersion}, {"approvals", &e.Approvals},
	}
})

// Audit appends an entry in the caller's name.
func (q Queries) Audit(ctx context.Context, by resource.Caller, e resource.AuditEntry) error {
	if by.Subject != "" {
		e.Detail = strings.TrimPrefix(e.Detail+"; signed in as "+by.Subject, "; ")
	}
	if len(by.TokenIssuers) > 0 {
		e.Detail = strings.TrimPrefix(e.Detail+"; with a token issued by "+strings.Join(by.TokenIssuers, ", "), "; ")
	}
	return q.exec(ctx, `
		INSERT INTO audit (actor, via, action, resource, run_id, detail, outcome, code, owner, requester, plan_digest,
			guardrails_version, approvals)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)`,
		by.User, by.Via, e.Action, e.Resource, e.RunID, e.Detail, e.Outcome, e.Code, e.Owner, e.Requester, e.PlanDigest,
		e.GuardrailsVersion, e.Approvals)
}

// MarkTold notes that a locked run's status is being told of, and reports whether it is news.
func (t *Tx) MarkTold(ctx context.Context, run *resource.Run) (bool, error) {
	told := string(run.Status)
	// One question can follow another with nothing told between them.
	if run.Status == resource.RunWaiting {
		told += " " + string(run.Approval.Kind) + " " + run.Approval.PlanDigest
	}
	tag, err := t.db.Exec(ctx, `UPDATE runs SET told = $2 WHERE id = $1 AND told <> $2`, run.ID, told)
	return tag.RowsAffected() == 1, err
}

// Endorsements returns those that the entries of a run have, in their order.
func (q Queries) Endorsements(ctx context.Context, runID string) ([]resource.Endorsement, error) {
	lists, err := scalars[[]resource.Endorsement](ctx, q,
		`SELECT approvals FROM audit WHERE run_id = $1 AND run_id <> '' ORDER BY id`, runID)
	return slices.Concat(lists...), err
}

// Denials counts an actor's denials on arrival.
type Denials struct{ All, Alike, Floods int }

// RecentDenials counts those of the last hour: all, those like an entry, and those with the action of a flood.
func (q Queries) RecentDenials(ctx context.Context, actor string, like resource.AuditEntry, flood string) (d Denials, _ error) {
	err := q.db.QueryRow(ctx, `
		SELECT count(*), count(*) FILTER (WHERE action = $2 AND resource = $3), count(*) FILTER (WHERE action = $4)
		FROM audit WHERE outcome = 'denied' AND actor = $1 AND time > now() - interval '1 hour' AND action LIKE 'denied.%'`,
		actor, like.Action, like.Resource, flood).Scan(&d.All, &d.Alike, &d.Floods)
	return d, err
}

// AuditFilter narrows the audit record. Empty fields match anything, and Action matches its sub-actions too.
type AuditFilter struct {
	Actor, Resource, Action string
	Outcome, Owner          string
	RunID, PlanDigest       string
	GuardrailsVersion       int
	Since, Until            time.Time
}

// AuditEntries lists entries, newest first.
func (q Queries) AuditEntries(
	ctx context.Context, f AuditFilter, paging Paging,
) (resource.Page[*resource.AuditEntry], error) {
	where := new(filter).
		given("actor = ?", f.Actor).
		given("resource = ?", f.Resource).
		given("starts_with(action || '.', ? || '.')", f.Action).
		given("outcome = ?", f.Outcome).
		given("owner = ?", f.Owner).
		given("run_id <> '' AND run_id = ?", f.RunID).
		given("starts_with(plan_digest, ?)", f.PlanDigest).
		when(f.GuardrailsVersion > 0, "guardrails_version = ?", f.GuardrailsVersion).
		when(!f.Since.IsZero(), "time >= ?", f.Since).
		when(!f.Until.IsZero(), "time < ?", f.Until).
		given("id < ?::bigint", paging.Cursor)
	return audit.page(ctx, q, where, "id DESC", paging.Limit, func(e *resource.AuditEntry) string {
		return strconv.FormatInt(e.ID, 10)
	})
}
