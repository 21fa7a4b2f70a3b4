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
	"github.com/rigger/rigger/internal/statefile"
	"github.com/rigger/rigger/internal/work"
	"github.com/rigger/rigger/worker/internal/terraform"
)

// stateKeeper stands between Terraform and the stored state for one attempt. The lease makes it the only writer, so it
// serves reads from memory.
type stateKeeper struct {
	job *job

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
	current, err := j.control.State(ctx, j.lease)
	if err != nil {
		return nil, err
	}
	k := &stateKeeper{job: j, current: current}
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
	version, state, err := versionOf(orphan.State)
	if err != nil {
		// Terraform died while writing it. Recovery finds what it would have told.
		k.job.log.Warn("an unreadable state stays on disk", "error", err)
		return nil
	}
	// While the resource is unsettled, recovery comes before any change and finds what the state lacks.
	if k.job.attempt.Resource.UnsettledAt != nil || holdsAll(state, k.parsed()) {
		err = k.rescue(ctx, orphan.State)
	} else {
		err = k.job.control.KeepAside(ctx, work.Lease{}, orphan.Label, version)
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
	err := k.store(ctx, data, uploaded)
	if errors.Is(err, work.ErrLeaseLost) {
		return resource.Errorf(resource.CodeConflict, "%s", err)
	}
	return err
}

// origin says whether a state is an upload of Terraform's own.
type origin bool

const uploaded, rescued origin = true, false

func (k *stateKeeper) store(ctx context.Context, data []byte, from origin) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.drafting || bytes.Equal(data, k.current) {
		k.current = data
		return nil
	}
	version, state, err := versionOf(data)
	if err != nil {
		return err
	}
	k.unsaved, version.Rescued = data, from == rescued
	if err := k.job.control.SaveState(ctx, k.job.lease, version); err != nil {
		return fmt.Errorf("storing the state: %w", err)
	}
	k.current, k.state, k.unsaved = data, state, nil
	return nil
}

// rescue stores a state that missed its upload. It becomes current only if the attempt still holds the run and nothing
// newer has been stored since; otherwise it is kept for an administrator.
func (k *stateKeeper) rescue(ctx context.Context, data []byte) error {
	version, state, err := versionOf(data)
	if err != nil {
		return err
	}
	if current := k.parsed(); current.Lineage == "" || state.Lineage == current.Lineage && state.Serial >= current.Serial {
		err := k.store(ctx, data, rescued)
		if err == nil {
			k.job.runLog.warnf("Stored a state that Terraform could not upload (serial %d).", state.Serial)
		}
		if !errors.Is(err, work.ErrLeaseLost) {
			return err
		}
	}
	return k.job.control.KeepAside(ctx, k.job.lease, k.job.run.ResourceID, version)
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

// versionOf returns a state as it is stored, and as it is parsed.
func versionOf(data []byte) (work.State, *statefile.State, error) {
	state, err := statefile.Read(data)
	if err != nil {
		return work.State{}, nil, err
	}
	return work.State{Data: data, Serial: state.Serial, CloudIDs: state.CloudIDs()}, state, nil
}

// orphanPatience is how long an unstored state waits on disk for the next attempt to come to this machine.
const orphanPatience = 10 * time.Minute

// keepOrphans moves into the database the unstored states that no attempt has come for.
func (w *Worker) keepOrphans(ctx context.Context) error {
	orphans, err := w.engine.Orphans()
	for _, orphan := range orphans {
		if time.Since(orphan.Written) > orphanPatience {
			err = errors.Join(err, w.keepOrphan(ctx, orphan))
		}
	}
	return err
}

func (w *Worker) keepOrphan(ctx context.Context, orphan terraform.Orphan) error {
	version, _, err := versionOf(orphan.State)
	if err != nil {
		return err
	}
	if err := w.control.KeepAside(ctx, work.Lease{}, orphan.Label, version); err != nil {
		return err
	}
	return orphan.Discard()
}
