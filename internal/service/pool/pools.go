package pool

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/access"
	"github.com/rigger/rigger/internal/store"
)

// Create makes a pool for some accounts, each given by its name or its id, and returns its first token.
func (r *Registry) Create(
	ctx context.Context, caller resource.Caller, name string, accounts []string,
) (token *resource.IssuedPoolToken, err error) {
	if err := access.RequireAdmin(caller); err != nil {
		return nil, err
	}
	pool := &resource.Pool{ID: uuid.NewString(), CreatedBy: caller.User, CreatedAt: resource.Now()}
	pool.Name, err = resource.ParseName(name)
	if err != nil {
		return nil, err
	}
	pool.AccountIDs, err = r.parseAccounts(accounts)
	if err != nil {
		return nil, err
	}
	if r.Config.API.VaultAuth.Method == "" {
		return nil, resource.Errorf(resource.CodeConflict,
			"The API seals the states of a pool's runs, and it has no login to Vault.").
			WithHint("Set api.vault_auth to a role that may use the Transit key, and restart the API.")
	}
	err = r.Store.InTx(ctx, func(tx *store.Tx) error {
		err := tx.InsertPool(ctx, pool)
		if errors.Is(err, store.ErrNotFound) {
			return resource.Errorf(resource.CodeConflict, "There is a pool %s already.", pool.Name).
				WithHint("rigger pool rotate %s prints a new token for it.", pool.Name)
		} else if err != nil {
			return err
		}
		token, err = issue(ctx, tx.Queries, pool)
		if err != nil {
			return err
		}
		detail := fmt.Sprintf("%s: for %s, with token %s", pool.Name, r.listed(pool.AccountIDs), token.ID)
		return tx.Audit(ctx, caller, resource.AuditEntry{Action: "pool.create", Detail: detail})
	})
	return token, err
}

// Update replaces a pool's accounts.
func (r *Registry) Update(ctx context.Context, caller resource.Caller, name string, accounts []string) error {
	return r.change(ctx, caller, name, "pool.update", func(tx *store.Tx, pool *resource.Pool) (string, error) {
		ids, err := r.parseAccounts(accounts)
		if err != nil {
			return "", err
		}
		detail := fmt.Sprintf("for %s, where it was for %s", r.listed(ids), r.listed(pool.AccountIDs))
		pool.AccountIDs = ids
		return detail, tx.SavePool(ctx, pool)
	})
}

// Delete removes a pool and ends its tokens. The runs that it is forced to give up wait for another worker.
func (r *Registry) Delete(ctx context.Context, caller resource.Caller, name string, force bool) error {
	return r.change(ctx, caller, name, "pool.delete", func(tx *store.Tx, pool *resource.Pool) (string, error) {
		held, err := tx.HeldByPool(ctx, pool.ID)
		if err != nil {
			return "", err
		}
		runs := strings.Join(held, ", ")
		if len(held) > 0 && !force {
			return "", resource.Errorf(resource.CodeInUse, "The pool %s is running %.300s.", pool.Name, runs).
				WithHint("Stop its workers, which lets their runs end. --force cuts the runs off where they are.")
		}
		detail := "it was for " + r.listed(pool.AccountIDs)
		if len(held) > 0 {
			detail += "; forced, while it was running " + runs
		}
		return detail, tx.DeletePool(ctx, pool.ID)
	})
}

// change lets an administrator do something to a locked pool, and audits the detail that it returns.
func (r *Registry) change(
	ctx context.Context, caller resource.Caller, name, action string, do func(*store.Tx, *resource.Pool) (string, error),
) error {
	if err := access.RequireAdmin(caller); err != nil {
		return err
	}
	return r.Store.InTx(ctx, func(tx *store.Tx) error {
		pool, err := tx.LockPool(ctx, resource.Fold(name))
		if err != nil {
			return store.Missing(err, "pool", name)
		}
		detail, err := do(tx, pool)
		if err != nil {
			return err
		}
		return tx.Audit(ctx, caller, resource.AuditEntry{Action: action, Detail: pool.Name + ": " + detail})
	})
}

// parseAccounts returns the ids, sorted, of accounts that are given by name or id.
func (r *Registry) parseAccounts(typed []string) (ids []string, err error) {
	names := r.accountNames()
	choices := strings.Join(names, ", ")
	for _, text := range typed {
		wanted := resource.Fold(text)
		if wanted == "" {
			continue
		}
		at := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, wanted) })
		if at < 0 {
			at = slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(r.Config.Accounts[name].ID, wanted) })
		}
		if at < 0 {
			return nil, resource.Invalid("accounts", "The API's configuration has no account %.80q.", text).
				WithHint("It has %s.", choices)
		}
		ids = append(ids, r.Config.Accounts[names[at]].ID)
	}
	if len(ids) == 0 {
		return nil, resource.Invalid("accounts", "A pool needs at least one account.").WithHint("Choose from %s.", choices)
	}
	slices.Sort(ids)
	return slices.Compact(ids), nil
}

func (r *Registry) accountNames() []string { return slices.Sorted(maps.Keys(r.Config.Accounts)) }

// namesOf names accounts, sorted. One that is no longer configured goes by its id.
func (r *Registry) namesOf(ids []string) []string {
	names := []string{}
	for _, id := range ids {
		before := len(names)
		for name, account := range r.Config.Accounts {
			if account.ID == id {
				names = append(names, name)
			}
		}
		if len(names) == before {
			names = append(names, id)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (r *Registry) listed(ids []string) string { return strings.Join(r.namesOf(ids), ", ") }
