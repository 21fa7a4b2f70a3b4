package service_test

import (
	"fmt"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/bulk"
	st "github.com/rigger/rigger/internal/service/servicetest"
)

// batchRequest declares or destroys the one or two resources of a turn.
func (g *game) batchRequest(t turn) bulk.Request {
	asked, destroys := bulk.Request{Preview: g.IntN(6) == 0}, g.IntN(6) == 0
	for _, res := range slices.Compact([]*resource.Resource{t.res, t.other}) {
		if destroys {
			asked.Destroy = append(asked.Destroy, res.Name)
		} else {
			asked.Declared = append(asked.Declared, g.declaration(turn{res: res}))
		}
	}
	return asked
}

func (g *game) submitBatch(t turn) move {
	asked := g.batchRequest(t)
	return g.person(t.by, fmt.Sprint("with ", t.other.Name, ", destroying ", asked.Destroy), func(by resource.Caller) error {
		_, err := g.Bulk.Submit(g.T.Context(), by, "", asked, noObstacle)
		return err
	})
}

// openBatches returns the unfinished batches, oldest first.
func (g *game) openBatches() (open []*resource.Batch) {
	ids, err := g.Store.UnfinishedBatches(g.T.Context())
	require.NoError(g.T, err)
	for _, id := range ids {
		open = append(open, g.Batch(id))
	}
	return open
}

// moveBatches is, now and then, the worker's turn at a batch's plan, or else the API's at the batches.
func (g *game) moveBatches() (_ move, moved bool) {
	open := g.openBatches()
	if len(open) == 0 || g.IntN(2) == 0 {
		return move{}, false
	}
	planning := slices.ContainsFunc(open, func(b *resource.Batch) bool { return b.Counts[string(resource.ItemPlanning)] > 0 })
	if planning {
		if run := g.Work(st.Completes); run != nil {
			return move{text: fmt.Sprint("worker: ", run.Action, " ", run.ResourceName, " is ", run.Status), run: run}, true
		}
	}
	g.Advance()
	return move{text: "the batches move on"}, true
}

// steer has anyone act on an unfinished batch. The batch then moves on in its requester's name, not in theirs.
func (g *game) steer(do func(by resource.Caller, b *resource.Batch) error) move {
	open := g.openBatches()
	if len(open) == 0 {
		return move{text: "there is no batch", idle: true}
	}
	b := pick(g, open...)
	by := pick(g, *b.Caller, *b.Caller, st.DevA, st.DevB, st.LeadA, st.LeadB)
	played := g.person(by, b.Title, func(by resource.Caller) error { return do(by, b) })
	played.by = nil
	return played
}

// control is steer for what only the requester's team may do.
func (g *game) control(do func(by resource.Caller, id string) (*resource.Batch, error)) move {
	return g.steer(func(by resource.Caller, b *resource.Batch) error {
		_, err := do(by, b.ID)
		require.True(g.T, err != nil || by.User == b.Requester, "another team steered the batch")
		return err
	})
}

func (g *game) approveBatch(turn) move {
	return g.steer(func(by resource.Caller, b *resource.Batch) error {
		_, err := g.Batches.Approve(g.T.Context(), by, b.ID, resource.Decision{})
		for _, item := range b.Items {
			g.confirmed[item.RunID] = g.confirmed[item.RunID] || err == nil && by.User == b.Requester
		}
		return err
	})
}

func (g *game) rejectBatch(turn) move {
	return g.steer(func(by resource.Caller, b *resource.Batch) error {
		_, err := g.Batches.Reject(g.T.Context(), by, b.ID, resource.Decision{})
		return err
	})
}

func (g *game) pauseBatch(turn) move {
	return g.control(func(by resource.Caller, id string) (*resource.Batch, error) {
		return g.Batches.Pause(g.T.Context(), by, id)
	})
}

func (g *game) resumeBatch(turn) move {
	return g.control(func(by resource.Caller, id string) (*resource.Batch, error) {
		return g.Batches.Resume(g.T.Context(), by, id, nil)
	})
}

func (g *game) cancelBatch(turn) move {
	return g.control(func(by resource.Caller, id string) (*resource.Batch, error) {
		return g.Batches.Cancel(g.T.Context(), by, id, "")
	})
}
