package request_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/request"
	st "github.com/rigger/rigger/internal/service/servicetest"
)

const (
	oldQueue = `
variable "delay" { default = "0" }
variable "legacy" { default = "" }
variable "group" { default = "" }
variable "token" {
  default   = ""
  sensitive = true
}`
	newQueue = `
variable "delay" { default = "0" }
variable "tier" { type = string }
variable "zone" { type = string }`
)

func blamed(problems []*resource.Error) (fields []string) {
	for _, problem := range problems {
		fields = append(fields, problem.Field)
	}
	return fields
}

func TestAnUpgradeDropsWhatHasGoneAndAsksForWhatIsNew(t *testing.T) {
	for name, declared := range map[string]*resource.Declaration{"request": nil, "declaration": {}} {
		t.Run(name, func(t *testing.T) {
			w := st.Staged(t, config.Environment{}, st.WithPublishers)
			w.KeepStates()
			w.Publish(oldQueue)
			w.Once(st.VM("lb", "dev", st.Sized("t3.micro")), resource.RunSucceeded)
			first := st.OnQueue("jobs", map[string]any{"delay": "5", "legacy": "on", "token": "hush"})
			first.References = map[string]string{"group": "lb.security_group_id"}
			w.Once(first, resource.RunSucceeded)
			w.Publish(newQueue)

			order := request.Order{Request: st.OnQueue("jobs", map[string]any{"delay": "5"}), Declared: declared}
			order.Upgrade = true
			_, err := w.Requests.Submit(t.Context(), st.DevA, order)
			require.ErrorContains(t, err, "The new version needs tier, zone")

			order.Inputs = map[string]any{"delay": "5", "tier": "gold", "zone": "a", "legacy": "on"}
			_, err = w.Requests.Submit(t.Context(), st.DevA, order)
			require.ErrorContains(t, err, "no longer takes it")

			delete(order.Inputs, "legacy")
			gone := []string{"inputs.group", "inputs.legacy", "inputs.token"}
			forecast, err := w.Forecasts.Of(t.Context(), st.DevA, order, func(*resource.Resource) *resource.Error { return nil })
			require.NoError(t, err)
			require.Equal(t, gone, blamed(forecast.Warnings))
			accepted, err := w.Requests.Submit(t.Context(), st.DevA, order)
			require.NoError(t, err)
			require.Equal(t, gone, blamed(accepted.Warnings))
			require.Equal(t, "on", w.Get("jobs").Inputs["legacy"], "nothing is dropped before the run")

			require.Equal(t, resource.RunSucceeded, w.Work(st.Completes).Status)
			moved := w.Get("jobs")
			require.Equal(t, order.Inputs, moved.Inputs)
			require.Empty(t, moved.References)
			require.Empty(t, moved.SensitiveInputs)
			require.Empty(t, moved.DependsOn)
		})
	}
}

func TestAPromotionToANewVersionDropsTheSiblingsOverrides(t *testing.T) {
	w := st.Staged(t, config.Environment{}, st.WithPublishers)
	w.Publish(oldQueue)
	w.Once(st.OnQueue("jobs-dev", nil), resource.RunSucceeded)
	w.Once(st.Promotion("jobs-prod", "jobs-dev", map[string]any{"legacy": "on", "delay": "9"}), resource.RunSucceeded)
	w.Publish(newQueue)
	upgrade := st.OnQueue("jobs-dev", map[string]any{"tier": "gold", "zone": "a"})
	upgrade.Upgrade = true
	w.Once(upgrade, resource.RunSucceeded)

	w.Once(st.Promotion("jobs-prod", "jobs-dev", nil), resource.RunSucceeded)
	require.Equal(t, map[string]any{"delay": "9", "tier": "gold", "zone": "a"}, w.Get("jobs-prod").Inputs)
	require.Equal(t, []string{"delay"}, w.Get("jobs-prod").Overrides)
}

func TestGoingBackPastAnUpgradeTakesWhatStillFits(t *testing.T) {
	w := st.Staged(t, config.Environment{}, st.WithPublishers)
	w.Publish(oldQueue)
	w.Once(st.VM("lb", "dev", st.Sized("t3.micro")), resource.RunSucceeded)
	w.Once(st.OnQueue("jobs", map[string]any{"delay": "5", "legacy": "on"}), resource.RunSucceeded)
	w.Publish(newQueue)
	upgrade := st.OnQueue("jobs", map[string]any{"delay": "9", "tier": "gold"})
	upgrade.Upgrade, upgrade.References = true, map[string]string{"zone": "lb.security_group_id"}
	w.Once(upgrade, resource.RunSucceeded)

	back := resource.Request{Action: resource.Apply, Name: "jobs", Revision: 1}
	accepted, err := w.Requests.Submit(t.Context(), st.DevA, request.Order{Request: back})
	require.NoError(t, err)
	require.Equal(t, []string{"inputs.legacy"}, blamed(accepted.Warnings))
	require.Equal(t, resource.RunSucceeded, w.Work(st.Completes).Status)
	want := map[string]any{"delay": "5", "tier": "gold", "zone": st.GroupOf(w.Get("lb").ID)}
	require.Equal(t, want, w.Get("jobs").Inputs)
	require.Equal(t, upgrade.References, w.Get("jobs").References)
}

func TestEachVersionDescribesItsOwnInputs(t *testing.T) {
	w := st.Staged(t, config.Environment{}, st.WithPublishers)
	w.Publish(oldQueue)
	w.Publish(newQueue)
	retired, err := w.Catalog.Retire(t.Context(), st.Publisher, "queue", "v1")
	require.NoError(t, err)
	inputs := map[string]string{" V1 ": "legacy", retired.Digest: "legacy", "v2": "tier", "current": "tier"}
	for which, input := range inputs {
		bp, err := w.Catalog.NamedVersion(t.Context(), "Queue", which)
		require.NoError(t, err)
		require.NotNil(t, bp.Variable(input), which)
	}
	for name, which := range map[string]string{"queue": "v3", "aws-ec2": retired.Digest, "": "current"} {
		_, err := w.Catalog.NamedVersion(t.Context(), name, which)
		require.Equal(t, resource.CodeNotFound, resource.CodeOf(err))
	}
}
