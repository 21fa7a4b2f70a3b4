package store

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/rigger/rigger/internal/resource"
)

var audit = newTable("audit", func(e *resource.AuditEntry) []column {
	return []column{
		{"id", &e.ID}, {"time", &e.Time}, {"actor", &e.Actor}, {"via", &e.Via}, {"action", &e.Action},
		{"resource", &e.Resource}, {"run_id", &e.RunID}, {"detail", &e.Detail},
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
	return q.exec(ctx, `INSERT INTO audit (actor, via, action, resource, run_id, detail) VALUES ($1, $2, $3, $4, $5, $6)`,
		by.User, by.Via, e.Action, e.Resource, e.RunID, e.Detail)
}

// AuditFilter narrows the audit record. Empty fields match anything, and Action matches its sub-actions too.
type AuditFilter struct {
	Actor, Resource, Action string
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
		when(!f.Since.IsZero(), "time >= ?", f.Since).
		when(!f.Until.IsZero(), "time < ?", f.Until).
		given("id < ?::bigint", paging.Cursor)
	return audit.page(ctx, q, where, "id DESC", paging.Limit, func(e *resource.AuditEntry) string {
		return strconv.FormatInt(e.ID, 10)
	})
}
