package service_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service"
	"github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/store"
)

func TestAZoneOutsideTheRegionLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	d := servicetest.New(t, withPublishers)
	_, err := d.Publish(t.Context(), publisher, bundle("disk", `variable "zone" { type = string }`), "", "")
	require.NoError(t, err)
	request := resource.Request{
		Action: resource.Apply, Name: "data", Owner: teamA, Region: "us-east-1", Blueprint: "disk",
		Inputs: map[string]any{"zone": "eu-west-1a"},
	}

	forecast, err := d.Forecast(t.Context(), servicetest.Admin, service.Order{Request: request}, nil)
	require.NoError(t, err)
	require.Equal(t, "inputs.zone", forecast.Problems[0].Field)

	_, err = d.Submit(t.Context(), servicetest.Admin, service.Order{Request: request})
	require.ErrorContains(t, err, "eu-west-1a is in eu-west-1, and this resource is in us-east-1")
	_, err = d.Store.Resource(t.Context(), "data")
	require.ErrorIs(t, err, store.ErrNotFound)

	request.Inputs["zone"] = "us-east-1a"
	_, err = d.Submit(t.Context(), servicetest.Admin, service.Order{Request: request})
	require.NoError(t, err)
}
