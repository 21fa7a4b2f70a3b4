package worker

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
)

// authorize gets the credentials for a phase, which are renewed until the next phase begins, the attempt ends or its
// lease is lost. Where no account has a read-only role, one set of sessions serves both phases.
func (b *bench) authorize(ctx context.Context, p phase) error {
	if b.writable {
		return nil
	}
	lasting, end := context.WithCancel(b.tenure.Held)
	sessions, err := b.connectAll(ctx, lasting, p)
	if err != nil {
		end()
		return err
	}
	b.session, b.otherSessions = sessions[b.wanted.AccountID], sessions
	delete(b.otherSessions, b.wanted.AccountID)
	b.writable = !readsOnly(b.account, p) && !slices.ContainsFunc(b.otherAccounts, func(other config.Account) bool {
		return readsOnly(other, p)
	})
	b.useSessions()

	if b.endPhase != nil {
		b.endPhase()
	}
	b.endPhase = end
	return nil
}

func readsOnly(account config.Account, p phase) bool { return p == reading && account.PlanRole != "" }

// connectAll returns a session for each account of the run, by its id.
func (b *bench) connectAll(ctx, lasting context.Context, p phase) (_ map[string]cloud.Session, err error) {
	sessions := map[string]cloud.Session{}
	sessions[b.wanted.AccountID], err = b.connect(ctx, lasting, b.account, b.target(), p)
	if err != nil {
		return nil, err
	}
	aliases := b.wanted.OtherAccounts()
	for _, account := range b.otherAccounts {
		at := slices.IndexFunc(aliases, func(alias resource.Alias) bool { return alias.AccountID == account.ID })
		sessions[account.ID], err = b.connect(ctx, lasting, account, b.targetOf(aliases[at]), p)
		if err != nil {
			return nil, err
		}
	}
	return sessions, nil
}

// connect opens a session that is closed when lasting ends, or else with the attempt.
func (b *bench) connect(
	ctx, lasting context.Context, account config.Account, target cloud.Target, p phase,
) (cloud.Session, error) {
	access := cloud.Access{Account: account, Name: "rigger-" + b.Run.ID, Watcher: renewals{b.attempt}}
	role := account.Role
	if readsOnly(account, p) {
		access.ReadOnly, role = true, account.PlanRole
	}
	session, err := b.cloud.Connect(ctx, target, access)
	if err != nil {
		return nil, err
	}
	keys, _ := session.Credentials() // Without any, the first call fails with the cause.
	b.runLog.Secrets.Add(slices.Collect(maps.Values(keys))...)
	b.runLog.Infof("Vault issued credentials of %s for %s %s.", role, b.dialect.AccountNoun, target.AccountID)

	closeSession := sync.OnceValue(func() error { return session.Close(ctx) })
	b.cleanups = append(b.cleanups, closeSession)
	// Nothing waits for this revocation until the clean-up, which reports its failure.
	context.AfterFunc(lasting, func() { _ = closeSession() })
	return session, nil
}

// useSessions begins a phase in the workspace.
func (b *bench) useSessions() {
	b.workspace.UseCredentials(b.session.Credentials)
	for account, session := range b.otherSessions {
		b.workspace.UseCredentialsIn(account, session.Credentials)
	}
}

// renewals is the cloud.Watcher of an attempt.
type renewals struct{ *attempt }

func (r renewals) Renewed(keys cloud.Keys) {
	r.runLog.Secrets.Add(slices.Collect(maps.Values(keys))...)
	r.runLog.Infof("Vault renewed the credentials.")
}

func (r renewals) Delayed(cause error) {
	r.runLog.Warnf("The credentials still work, but could not be renewed yet. %s", r.explain(cause).Message)
}

// Lapsing interrupts the step, so that Terraform saves its state before the cloud begins to refuse it.
func (r renewals) Lapsing(cause error) { r.lapse(cause) }
