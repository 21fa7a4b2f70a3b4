package worker

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/rigger/rigger/internal/cloud"
)

// authorize gets the credentials for a phase, which are renewed until the next phase begins, the attempt ends or its
// lease is lost. Where an account has no read-only role, one session serves both phases.
func (b *bench) authorize(ctx context.Context, p phase) error {
	if b.writable {
		return nil
	}
	access := cloud.Access{Account: b.account, Name: "rigger-" + b.Run.ID, Watcher: renewals{b.attempt}}
	role := b.account.Role
	if p == reading && b.account.PlanRole != "" {
		access.ReadOnly, role = true, b.account.PlanRole
	}
	session, err := b.cloud.Connect(ctx, b.target(), access)
	if err != nil {
		return err
	}
	keys, _ := session.Credentials() // Without any, the first call fails with the cause.
	b.runLog.Secrets.Add(slices.Collect(maps.Values(keys))...)
	b.runLog.Infof("Vault issued credentials of %s for %s %s.", role, b.dialect.AccountNoun, b.wanted.AccountID)
	b.session, b.writable = session, !access.ReadOnly
	b.workspace.UseCredentials(session.Credentials)

	if b.endPhase != nil {
		b.endPhase()
	}
	closeSession := sync.OnceValue(func() error { return session.Close(ctx) })
	b.cleanups = append(b.cleanups, closeSession)
	// Nothing waits for this revocation until the clean-up, which reports its failure.
	lasting, end := context.WithCancel(b.tenure.Held)
	context.AfterFunc(lasting, func() { _ = closeSession() })
	b.endPhase = end
	return nil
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
