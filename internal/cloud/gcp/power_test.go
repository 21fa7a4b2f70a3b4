package gcp

import (
	"context"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/sandbox/gcpfront"
)

func (p *project) requireInstance(id, size string, power resource.Power) {
	p.t.Helper()
	found, err := p.owner.Instance(p.t.Context(), id)
	require.NoError(p.t, err)
	want := resource.Instance{Type: size, Region: "us-central1", Power: power}
	require.Equal(p.t, want, vendor.Instance(found.Attributes, ""))
}

func TestPowerAndSizeCanBeSetTwice(t *testing.T) {
	p, ctx := newProject(t), t.Context()
	id, applier := p.instance("us-central1-a", "web", nil), p.as(gcpfront.Applier)
	var calls []string
	p.After.Store(new(func(method, _ string) {
		if method != "compute.instances.get" {
			calls = append(calls, method)
		}
	}))

	for range 2 {
		require.NoError(t, applier.SetType(ctx, id, "e2-medium"))
		p.requireInstance(id, "e2-medium", resource.PowerStopped)
	}
	for range 2 {
		require.NoError(t, applier.SetPower(ctx, id, true))
		require.NoError(t, applier.SetType(ctx, id, "e2-medium"))
		p.requireInstance(id, "e2-medium", resource.PowerRunning)
	}
	require.Equal(t, []string{"compute.instances.stop", "compute.instances.setMachineType", "compute.instances.start"}, calls)
}

func TestARefusedChangeSaysWhy(t *testing.T) {
	p, ctx := newProject(t), t.Context()
	id := p.instance("us-central1-a", "web", nil)

	requireCode(t, cloud.CodeMissing, p.owner.SetPower(ctx, id+"-gone", true))
	requireCode(t, CodeDenied, p.as(gcpfront.Planner).SetPower(ctx, id, false))
	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	require.ErrorIs(t, p.owner.SetPower(cancelled, id, false), context.Canceled)
	p.requireInstance(id, "e2-small", resource.PowerRunning)

	requireCode(t, CodeUnsupported, p.owner.SetType(ctx, id, "e2-vast"))
	// This shows in the operation alone, and with a status that would otherwise pass.
	p.Exhausted.Store(true)
	requireCode(t, CodeCapacity, p.owner.SetPower(ctx, id, true))
	p.requireInstance(id, "e2-small", resource.PowerStopped)
}

func TestAPassingFaultIsTriedAgainAFewTimes(t *testing.T) {
	p := newProject(t)
	id := p.instance("us-central1-a", "web", nil)

	p.refuse(1, "/stop", http.StatusServiceUnavailable, "backendError")
	require.NoError(t, p.owner.SetPower(t.Context(), id, false))

	p.refuse(maxTries, "/start", http.StatusTooManyRequests, "rateLimitExceeded")
	var refusal *resource.Error
	require.ErrorAs(t, p.owner.SetPower(t.Context(), id, true), &refusal)
	require.Equal(t, CodeThrottled, refusal.Code)
	require.True(t, refusal.Temporary)
	p.requireInstance(id, "e2-small", resource.PowerStopped)
}

func TestEachKindOf403HasItsOwnCause(t *testing.T) {
	p := newProject(t)
	for reason, code := range map[string]string{
		"rateLimitExceeded": CodeThrottled, "quotaExceeded": CodeQuota, "accessNotConfigured": CodeDisabled, "forbidden": CodeDenied,
	} {
		p.refuse(1, "/instances", http.StatusForbidden, reason)
		_, err := p.owner.Instance(t.Context(), "projects/any/zones/us-central1-a/instances/web")
		requireCode(t, code, err)
	}
}
