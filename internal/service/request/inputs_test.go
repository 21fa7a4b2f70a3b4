package request_test

import (
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/drift"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/request"
	st "github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/store"
)

func diskOf(size any) resource.Request {
	return resource.Request{Inputs: map[string]any{"disk_size_gb": size}}
}

func TestADiskShrinksByNoWayIn(t *testing.T) {
	d := st.NewDesk(t, config.Guardrails{})
	d.Queue(diskOf(40))
	d.Succeed()
	for way, request := range map[string]resource.Request{
		"a request": diskOf(30), "the default": diskOf(nil), "a revision": {Revision: 1},
		"a preview": {Action: resource.PlanOnly, Inputs: diskOf(30).Inputs},
	} {
		_, err := d.Ask(request)
		require.ErrorContains(t, err, "This one has 40 GiB", way)
		require.Equal(t, "inputs.disk_size_gb", blueprint.Problems(err)[0].Field, way)
	}

	draft, err := d.Requests.Try(t.Context(), st.Admin, request.Order{Request: resource.Request{Action: resource.Apply, Name: "web-1"}})
	require.NoError(t, err)
	res := draft.Wanted
	pull := &store.Pull{ID: uuid.NewString(), ResourceID: res.ID, Number: 1, Read: true, Edit: &resource.Edit{
		Before: res.Inputs, After: map[string]any{"instance_type": "t3.micro", "disk_size_gb": 30.0},
		File: "terraform.tfvars", Lines: map[string]int{"disk_size_gb": 2},
	}}
	require.NoError(t, d.Repositories.SavePull(t.Context(), res, pull))
	require.NoError(t, d.Repositories.StartPull(t.Context(), res, pull))
	require.Empty(t, pull.RunID)
	require.ErrorContains(t, pull.Refusal, "terraform.tfvars, line 2: The input disk_size_gb (30) is not valid. A disk can grow")

	d.Queue(resource.Request{Revision: 1, Inputs: diskOf(40).Inputs})
}

func TestADiskThatNeverGrewKeepsItsSize(t *testing.T) {
	d := st.NewDesk(t, config.Guardrails{})
	d.Cancel(d.Queue(diskOf(400)))
	d.Queue(diskOf(40))
}

func TestWhatACheckSawInAWSCanBeAccepted(t *testing.T) {
	d := st.NewDesk(t, config.Guardrails{})
	require.NoError(t, d.Store.InTx(t.Context(), func(tx *store.Tx) error {
		res, err := tx.LockName(t.Context(), "web-1")
		require.NoError(t, err)
		res.Drift = resource.NewDrift([]resource.Change{{Address: "aws_instance.this", Action: resource.Update, Attributes: []resource.AttributeChange{
			{Path: "root_block_device[0].volume_type", Before: "gp3", After: "io2"},
		}}}, nil)
		return tx.SaveResource(t.Context(), res)
	}))
	_, err := d.Ask(resource.Request{Inputs: map[string]any{"disk_type": "io1"}})
	require.ErrorContains(t, err, "needs a number of IOPS")
	_, err = drift.Decide(t.Context(), d.Service, st.Admin, "web-1", "", resource.DriftDecision{Decision: "accept"})
	require.NoError(t, err)
}
