package batch_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/batch"
	"github.com/rigger/rigger/internal/service/request"
	st "github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/store"
)

type world struct{ *st.World }

// staged reviews every change in prod.
func staged(t *testing.T, adjust ...func(*config.Config)) world {
	prod := config.Environment{Guardrails: config.Guardrails{ReviewEveryChange: new(true)}}
	return world{st.Staged(t, prod, adjust...)}
}

// machine declares an instance, in the group of a source if one is given.
func machine(name, environment, size string, source ...string) batch.Entry {
	asked := st.VM(name, environment, st.Sized(size))
	if len(source) > 0 {
		asked.References = st.Following(name, source[0]).References
	}
	return batch.Entry{Order: request.Order{Request: asked, Declared: &resource.Declaration{}}}
}

func file(entries ...batch.Entry) batch.Proposal {
	return batch.Proposal{Kind: resource.BatchApply, Title: "Apply", Entries: entries}
}

// chain is a file in which c refers to b, and b to a. It lists them the wrong way round.
func chain(environment string) batch.Proposal {
	return file(machine("c", environment, "t3.nano", "b"), machine("b", environment, "t3.nano", "a"),
		machine("a", environment, "t3.nano"))
}

func teardown(names ...string) batch.Proposal {
	proposal := batch.Proposal{Kind: resource.BatchDestroy, Title: "Destroy"}
	for _, name := range names {
		order := request.Order{Request: resource.Request{Action: resource.Destroy, Name: name}}
		proposal.Entries = append(proposal.Entries, batch.Entry{Order: order})
	}
	return proposal
}

func (w world) try(caller resource.Caller, proposal batch.Proposal) (*resource.Batch, error) {
	return w.Batches.Submit(w.T.Context(), caller, "", nil, func(*store.Tx) (batch.Proposal, error) { return proposal, nil })
}

func (w world) open(proposal batch.Proposal) string {
	w.T.Helper()
	b, err := w.try(st.DevA, proposal)
	require.NoError(w.T, err)
	return b.ID
}

// reaches drains the work, and requires a status. It returns the names that had a turn, in order.
func (w world) reaches(id string, status resource.BatchStatus, fates map[string]st.Fate) (turns []string) {
	w.T.Helper()
	for _, run := range w.Drain(fates) {
		if !run.Background {
			turns = append(turns, run.ResourceName)
		}
	}
	b := w.Batch(id)
	require.Equal(w.T, status, b.Status, "%v %v", b.Error, resource.JSONText(b.Items))
	return turns
}

func (w world) approve(caller resource.Caller, id string) error {
	_, err := w.Batches.Approve(w.T.Context(), caller, id, resource.Decision{})
	return err
}

// made takes a proposal to its success, with whatever approval that needs.
func (w world) made(proposal batch.Proposal) {
	w.T.Helper()
	id := w.open(proposal)
	w.Drain(nil)
	if w.Batch(id).Waiting() {
		require.NoError(w.T, w.approve(st.LeadA, id))
	}
	w.reaches(id, resource.BatchSucceeded, nil)
}

func (w world) statuses(id string) map[string]resource.ItemStatus {
	statuses := map[string]resource.ItemStatus{}
	for _, item := range w.Batch(id).Items {
		statuses[item.Name] = item.Status
	}
	return statuses
}

func (w world) requireFree(names ...string) {
	w.T.Helper()
	for _, name := range names {
		res, err := w.Store.Resource(w.T.Context(), name)
		if err == nil {
			require.True(w.T, res.Retired(), "%s is %s", name, res.Status)
		} else {
			require.ErrorIs(w.T, err, store.ErrNotFound)
		}
	}
}
