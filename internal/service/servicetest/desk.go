package servicetest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service"
	"github.com/rigger/rigger/internal/service/request"
	"github.com/rigger/rigger/internal/work"
)

// Desk has one created instance of team-a's, web-1, and plays the worker's part itself.
type Desk struct {
	*service.Service
	T *testing.T
}

// NewDesk gives team A some guardrails, and creates its instance.
func NewDesk(t *testing.T, forTeamA config.Guardrails) Desk {
	d := Desk{New(t, func(c *config.Config) { c.Owners = map[string]config.Guardrails{TeamA: forTeamA} }), t}
	Queue(t, d.Service, "web-1", TeamA)
	d.Succeed()
	return d
}

// Ask submits a request.
func (d Desk) Ask(req resource.Request) (*resource.Submission, error) {
	return d.Requests.Submit(d.T.Context(), Admin, request.Order{Request: OnWeb(req)})
}

// Queue submits a request that must be accepted.
func (d Desk) Queue(request resource.Request) *resource.Run {
	d.T.Helper()
	accepted, err := d.Ask(request)
	require.NoError(d.T, err)
	return accepted.Run
}

// Succeed ends the next run well.
func (d Desk) Succeed() {
	d.T.Helper()
	require.NoError(d.T, Begin(d.T, Claimed(d.T, d.Service), false).Succeed(d.T.Context(), work.Result{}))
	d.Edit(func(res *resource.Resource) {
		res.Outputs = map[string]any{"security_group_id": "sg-0123456789abcdef0"}
	})
}

// Cancel cancels a run.
func (d Desk) Cancel(run *resource.Run) {
	d.T.Helper()
	_, err := d.Approvals.Cancel(d.T.Context(), Admin, run.ID, "")
	require.NoError(d.T, err)
}

// Edit overwrites the record.
func (d Desk) Edit(change func(*resource.Resource)) {
	d.T.Helper()
	res := d.Get()
	change(res)
	Overwrite(d.T, d.Service, res)
}

// Get reads the record.
func (d Desk) Get() *resource.Resource {
	d.T.Helper()
	res, err := d.Ledger.Resource(d.T.Context(), "web-1")
	require.NoError(d.T, err)
	return res
}
