package aws

import (
	"context"
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/sandbox/faultproxy"
)

// show makes the next looks at an instance find these states, which moto passes through too quickly.
func (f fixture) show(states ...string) {
	const reply = `<DescribeInstancesResponse><reservationSet><item><instancesSet><item><instanceState><name>%s</name></instanceState>
		<stateReason><message>Client.InternalError</message></stateReason></item></instancesSet></item></reservationSet></DescribeInstancesResponse>`
	for _, state := range states {
		f.proxy.Inject(faultproxy.Action("DescribeInstances"), faultproxy.Answer(http.StatusOK, nil, fmt.Sprintf(reply, state)), 1)
	}
}

func TestSetPowerCanBeRepeated(t *testing.T) {
	f := setUp(t)
	instance := f.launch(f.id)
	for _, want := range []string{"running", "stopped", "stopped", "running"} {
		require.NoError(t, f.client.SetPower(t.Context(), instance, want == "running"))
		found, err := f.client.Instance(t.Context(), instance)
		state := found.Attributes[resource.PowerPath]
		require.NoError(t, err)
		require.Equal(t, want, state)
	}
	require.Len(t, f.proxy.Calls(faultproxy.Action("StartInstances", "StopInstances")), 2)

	f.terminate(instance)
	for _, id := range []string{instance, "i-0123456789abcdef0"} {
		require.Equal(t, cloud.CodeMissing, resource.CodeOf(f.client.SetPower(t.Context(), id, true)))
	}
}

func TestSetPowerWaitsOutAChangeUnderWay(t *testing.T) {
	f := setUp(t)
	instance := f.launch(f.id)
	f.show("pending")
	f.proxy.Inject(faultproxy.Action("StopInstances"), faultproxy.AWSError(http.StatusBadRequest, "IncorrectInstanceState", "Not yet."), 1)
	require.NoError(t, f.client.SetPower(t.Context(), instance, false))
	require.Len(t, f.proxy.Calls(faultproxy.Action("StopInstances")), 2)

	f.show("stopped", "pending", "stopped")
	require.ErrorContains(t, f.client.SetPower(t.Context(), instance, true), "Client.InternalError")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	require.ErrorIs(t, f.client.SetPower(ctx, instance, true), context.Canceled)
}

func TestAStartWithoutCapacityIsFinal(t *testing.T) {
	f := setUp(t)
	f.show("stopped")
	f.proxy.Inject(faultproxy.Action("StartInstances"), faultproxy.AWSError(http.StatusInternalServerError, "InsufficientInstanceCapacity", "None."), 1)
	err := f.client.SetPower(t.Context(), "i-1", true)
	require.Equal(t, CodeCapacity, resource.CodeOf(err))
	require.True(t, resource.IsFinal(err))
}
