package request_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/request"
	st "github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/store"
)

func TestAZoneOutsideTheRegionLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	d := st.New(t, st.WithPublishers)
	_, err := d.Catalog.Publish(t.Context(), st.Publisher, st.Bundle("disk", `variable "zone" { type = string }`), "", "")
	require.NoError(t, err)
	req := resource.Request{
		Action: resource.Apply, Name: "data", Owner: st.TeamA, Region: "us-east-1", Blueprint: "disk",
		Inputs: map[string]any{"zone": "eu-west-1a"},
	}

	forecast, err := d.Forecasts.Of(t.Context(), st.Admin, request.Order{Request: req}, nil)
	require.NoError(t, err)
	require.Equal(t, "inputs.zone", forecast.Problems[0].Field)

	_, err = d.Requests.Submit(t.Context(), st.Admin, request.Order{Request: req})
	require.ErrorContains(t, err, "eu-west-1a is in eu-west-1, and this resource is in us-east-1")
	_, err = d.Store.Resource(t.Context(), "data")
	require.ErrorIs(t, err, store.ErrNotFound)

	req.Inputs["zone"] = "us-east-1a"
	_, err = d.Requests.Submit(t.Context(), st.Admin, request.Order{Request: req})
	require.NoError(t, err)
}
