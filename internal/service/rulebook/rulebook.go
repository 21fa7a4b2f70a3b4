// Package rulebook keeps the versions of the guardrails, environments and rules. The API stores each that its file
// comes to have, and every process goes by the newest that is stored.
package rulebook

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/policy"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/access"
	"github.com/rigger/rigger/internal/store"
)

const (
	// Every is how often a process looks for a change.
	Every = 2 * time.Second
	// problemLife is how long a problem shows after its process last told of it.
	problemLife = 5 * Every
)

// Keeper keeps a Policy to the stored rulebook.
type Keeper struct {
	Config *config.Config
	Store  *store.Store
	Policy *policy.Policy
}

// Refresh puts the newest stored rulebook in force, if there is one.
func Refresh(ctx context.Context, q store.Queries, p *policy.Policy) error {
	version, book, err := q.RulebookAfter(ctx, p.Version())
	if errors.Is(err, store.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	return p.Adopt(version, book)
}

// Refresh does so for all that is no gate, such as forms and who may read. A gate does so itself.
func (k *Keeper) Refresh(ctx context.Context) error {
	err := Refresh(ctx, k.Store.Queries, k.Policy)
	versionInForce.Set(float64(k.Policy.Version()))
	return err
}

// Version returns one by its number, or the one in force for "current".
func (k *Keeper) Version(ctx context.Context, caller resource.Caller, typed string) (*resource.GuardrailsVersion, error) {
	if err := access.RequireAdmin(caller); err != nil {
		return nil, err
	}
	if resource.Fold(typed) == "current" {
		return k.Current(ctx)
	}
	number, err := strconv.ParseInt(resource.Fold(typed), 10, 32)
	if err != nil || number < 1 {
		return nil, resource.Invalid("version", "Expected a version's number, or current, not %.80q.", typed)
	}
	version, err := k.Store.Guardrails(ctx, int(number))
	return version, store.Missing(err, "version of the guardrails", typed)
}

// Current returns the version in force, with whatever keeps a later one from it.
func (k *Keeper) Current(ctx context.Context) (*resource.GuardrailsVersion, error) {
	version, err := k.Store.Guardrails(ctx, 0)
	if err != nil {
		return nil, store.Missing(err, "version of the guardrails", "current")
	}
	version.Problems, err = k.Store.GuardrailsProblems(ctx, problemLife)
	return version, err
}

// History lists the versions, newest first, without their text.
func (k *Keeper) History(
	ctx context.Context, caller resource.Caller, paging store.Paging,
) (page resource.Page[*resource.GuardrailsVersion], err error) {
	if err := access.RequireAdmin(caller); err != nil {
		return page, err
	}
	page, err = k.Store.GuardrailsVersions(ctx, paging)
	for _, version := range page.Items {
		version.Text = ""
	}
	return page, err
}
