package worker

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/seal"
	"github.com/rigger/rigger/internal/statefile"
	"github.com/rigger/rigger/internal/store"
	"github.com/rigger/rigger/internal/vault"
	"github.com/rigger/rigger/worker/internal/terraform"
)

// stateKeeper stands between Terraform and the stored state for one attempt. The lease makes it the only writer, so it
// serves reads from memory. It holds its data key from the start, so that a sealed Vault cannot cost a state.
type stateKeeper struct {
	job    *job
	sealer *vault.Sealer

	mu      sync.Mutex
	current []byte
	state   *statefile.State
	// unsaved is the latest upload if it could not be stored.
	unsaved []byte
	// drafting keeps uploads in memory alone.
	drafting bool

	// opening is the state as the attempt found it.
	opening *statefile.State
}

// openState loads the current state, after storing any that an earlier attempt on this machine could not.
func (j *job) openState(ctx context.Context) (*stateKeeper, error) {
	sealer, err := j.service.Secrets.Vault.NewSealer(ctx)
	if err != nil {
		return nil, err
	}
	k := &stateKeeper{job: j, sealer: sealer}
	if k.current, err = j.service.Secrets.OpenState(ctx, j.run.ResourceID, 0); err != nil {
		return nil, err
	}
	if k.state, err = statefile.Read(k.current); err != nil {
		return nil, err
	}
	orphans, err := j.engine.Orphans()
	for i := 0; err == nil && i < len(orphans); i++ {
		if orphans[i].Label == j.run.ResourceID {
			err = k.takeIn(ctx, orphans[i])
		}
	}
	k.opening = k.state
	return k, err
}

// draft serves the state as write and then edit leave it, and stores neither. A run that only plans thus leaves no
// trace, and an apply stores a state that builds on the draft.
func (k *stateKeeper) draft(write func() error, edit func([]byte) ([]byte, error)) error {
	k.mu.Lock()
	k.drafting = true
	k.mu.Unlock()
	err := write()
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.drafting = false; err != nil {
		return err
	}
	data, err := edit(k.current)
	if err != nil {
		return err
	}
	state, err := statefile.Read(data)
	if err == nil {
		k.current, k.state = data, state
	}
	return err
}

// without serves, for the length of some work that only reads, a state that lacks an address.
func (k *stateKeeper) without(address string, work func() error) error {
	k.mu.Lock()
	whole := k.current
	data, removed, err := statefile.Without(whole, address)
	if removed != nil {
		k.current = data
	}
	k.mu.Unlock()
	if err != nil {
		return err
	}
	defer func() {
		k.mu.Lock()
		defer k.mu.Unlock()
		k.current = whole
	}()
	return work()
}

// takeIn stores an orphan. Attempts on other machines may have written since, with lower serials, so one that lacks an
// object of the current state is kept aside: made current, it would have that object created again.
func (k *stateKeeper) takeIn(ctx context.Context, orphan terraform.Orphan) error {
	sealed, state, err := k.job.sealState(k.sealer, orphan.Label, orphan.State)
	if err != nil {
		// Terraform died while writing it. Recovery finds what it would have told.
		k.job.log.Warn("an unreadable state stays on disk", "error", err)
		return nil
	}
	// While the resource is unsettled, recovery comes before any change and finds what the state lacks.
	if k.job.attempt.Resource.UnsettledAt != nil || holdsAll(state, k.parsed()) {
		err = k.rescue(ctx, orphan.State)
	} else {
		err = k.job.service.KeepRejected(ctx, orphan.Label, sealed)
	}
	if err != nil {
		return err
	}
	return orphan.Discard()
}

func holdsAll(state, other *statefile.State) bool {
	return !slices.ContainsFunc(other.Objects, func(wanted statefile.Object) bool {
		return !slices.ContainsFunc(state.Objects, func(held statefile.Object) bool { return held.Type == wanted.Type && held.ID == wanted.ID })
	})
}

func (k *stateKeeper) parsed() *statefile.State {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.state
}

func (k *stateKeeper) load(context.Context) ([]byte, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.current, nil
}

func (k *stateKeeper) upload(ctx context.Context, data []byte) error {
	err := k.store(ctx, data, store.StateUploaded)
	if errors.Is(err, store.ErrLeaseLost) {
		return resource.Errorf(resource.CodeConflict, "%s", err)
	}
	return err
}

func (k *stateKeeper) store(ctx context.Context, data []byte, source string) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.drafting || bytes.Equal(data, k.current) {
		k.current = data
		return nil
	}
	sealed, state, err := k.job.sealState(k.sealer, k.job.run.ResourceID, data)
	if err != nil {
		return err
	}
	k.unsaved, sealed.Source = data, source
	if err := k.job.attempt.SaveState(ctx, sealed); err != nil {
		return fmt.Errorf("storing the state: %w", err)
	}
	k.current, k.state, k.unsaved = data, state, nil
	return nil
}

// rescue stores a state that missed its upload. It becomes current only if the attempt still holds the run and nothing
// newer has been stored since; otherwise it is kept for an administrator.
func (k *stateKeeper) rescue(ctx context.Context, data []byte) error {
	sealed, state, err := k.job.sealState(k.sealer, k.job.run.ResourceID, data)
	if err != nil {
		return err
	}
	if current := k.parsed(); current.Lineage == "" || state.Lineage == current.Lineage && state.Serial >= current.Serial {
		err := k.store(ctx, data, store.StateRescued)
		if err == nil {
			k.job.journal.warnf("Stored a state that Terraform could not upload (serial %d).", state.Serial)
		}
		if !errors.Is(err, store.ErrLeaseLost) {
			return err
		}
	}
	sealed.RunID = k.job.run.ID
	return k.job.service.KeepRejected(ctx, k.job.run.ResourceID, sealed)
}

// secure stores, once Terraform has ended, whatever it failed to upload. If even that fails, an errored state stays on
// disk for the next attempt.
func (k *stateKeeper) secure(workspace Workspace) error {
	if workspace == nil {
		return nil
	}
	data, err := workspace.ErroredState()
	if err != nil {
		return err
	}
	k.mu.Lock()
	if data == nil {
		data = k.unsaved
	}
	k.mu.Unlock()
	if data == nil {
		return nil
	}
	if err := k.job.persist(func(ctx context.Context) error { return k.rescue(ctx, data) }); err != nil {
		return err
	}
	return workspace.DiscardErroredState()
}

func (w *worker) sealState(sealer *vault.Sealer, resourceID string, data []byte) (*store.State, *statefile.State, error) {
	state, err := statefile.Read(data)
	if err != nil {
		return nil, nil, err
	}
	sealed := &store.State{StateVersion: resource.StateVersion{Serial: state.Serial, Size: len(data)}, CloudIDs: state.CloudIDs()}
	sealed.Sealed, err = sealer.Seal(data, seal.StateContext(resourceID))
	return sealed, state, err
}

// orphanPatience is how long an unstored state waits on disk for the next attempt to come to this machine.
const orphanPatience = 10 * time.Minute

// keepOrphans moves into the database the unstored states that no attempt has come for.
func (w *worker) keepOrphans(ctx context.Context) error {
	orphans, err := w.engine.Orphans()
	for _, orphan := range orphans {
		if time.Since(orphan.Written) > orphanPatience {
			err = errors.Join(err, w.keepOrphan(ctx, orphan))
		}
	}
	return err
}

func (w *worker) keepOrphan(ctx context.Context, orphan terraform.Orphan) error {
	sealer, err := w.service.Secrets.Vault.NewSealer(ctx)
	if err != nil {
		return err
	}
	sealed, _, err := w.sealState(sealer, orphan.Label, orphan.State)
	if err != nil {
		return err
	}
	if err := w.service.KeepRejected(ctx, orphan.Label, sealed); err != nil {
		return err
	}
	return orphan.Discard()
}
