package service_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/request"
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

func (w *world) publish(module string) {
	w.t.Helper()
	_, err := w.Catalog.Publish(w.t.Context(), publisher, bundle("queue", module), "", "")
	require.NoError(w.t, err)
}

func queue(name string, inputs map[string]any) resource.Request {
	request := vm(name, "dev", inputs)
	request.Blueprint = "queue"
	return request
}

func blamed(problems []*resource.Error) (fields []string) {
	for _, problem := range problems {
		fields = append(fields, problem.Field)
	}
	return fields
}

func TestAnUpgradeDropsWhatHasGoneAndAsksForWhatIsNew(t *testing.T) {
	for name, declared := range map[string]*resource.Declaration{"request": nil, "declaration": {}} {
		t.Run(name, func(t *testing.T) {
			w := staged(t, config.Environment{}, withPublishers)
			w.keepStates()
			w.publish(oldQueue)
			w.once(vm("lb", "dev", sized("t3.micro")), resource.RunSucceeded)
			first := queue("jobs", map[string]any{"delay": "5", "legacy": "on", "token": "hush"})
			first.References = map[string]string{"group": "lb.security_group_id"}
			w.once(first, resource.RunSucceeded)
			w.publish(newQueue)

			order := request.Order{Request: queue("jobs", map[string]any{"delay": "5"}), Declared: declared}
			order.Upgrade = true
			_, err := w.Requests.Submit(t.Context(), devA, order)
			require.ErrorContains(t, err, "The new version needs tier, zone")

			order.Inputs = map[string]any{"delay": "5", "tier": "gold", "zone": "a", "legacy": "on"}
			_, err = w.Requests.Submit(t.Context(), devA, order)
			require.ErrorContains(t, err, "no longer takes it")

			delete(order.Inputs, "legacy")
			gone := []string{"inputs.group", "inputs.legacy", "inputs.token"}
			forecast, err := w.Forecasts.Of(t.Context(), devA, order, func(*resource.Resource) *resource.Error { return nil })
			require.NoError(t, err)
			require.Equal(t, gone, blamed(forecast.Warnings))
			accepted, err := w.Requests.Submit(t.Context(), devA, order)
			require.NoError(t, err)
			require.Equal(t, gone, blamed(accepted.Warnings))
			require.Equal(t, "on", w.named("jobs").Inputs["legacy"], "nothing is dropped before the run")

			require.Equal(t, resource.RunSucceeded, w.work(completes).Status)
			moved := w.named("jobs")
			require.Equal(t, order.Inputs, moved.Inputs)
			require.Empty(t, moved.References)
			require.Empty(t, moved.SensitiveInputs)
			require.Empty(t, moved.DependsOn)
		})
	}
}

func TestAPromotionToANewVersionDropsTheSiblingsOverrides(t *testing.T) {
	w := staged(t, config.Environment{}, withPublishers)
	w.publish(oldQueue)
	w.once(queue("jobs-dev", nil), resource.RunSucceeded)
	w.once(promotion("jobs-prod", "jobs-dev", map[string]any{"legacy": "on", "delay": "9"}), resource.RunSucceeded)
	w.publish(newQueue)
	upgrade := queue("jobs-dev", map[string]any{"tier": "gold", "zone": "a"})
	upgrade.Upgrade = true
	w.once(upgrade, resource.RunSucceeded)

	w.once(promotion("jobs-prod", "jobs-dev", nil), resource.RunSucceeded)
	require.Equal(t, map[string]any{"delay": "9", "tier": "gold", "zone": "a"}, w.named("jobs-prod").Inputs)
	require.Equal(t, []string{"delay"}, w.named("jobs-prod").Overrides)
}

func TestGoingBackPastAnUpgradeTakesWhatStillFits(t *testing.T) {
	w := staged(t, config.Environment{}, withPublishers)
	w.publish(oldQueue)
	w.once(vm("lb", "dev", sized("t3.micro")), resource.RunSucceeded)
	w.once(queue("jobs", map[string]any{"delay": "5", "legacy": "on"}), resource.RunSucceeded)
	w.publish(newQueue)
	upgrade := queue("jobs", map[string]any{"delay": "9", "tier": "gold"})
	upgrade.Upgrade, upgrade.References = true, map[string]string{"zone": "lb.security_group_id"}
	w.once(upgrade, resource.RunSucceeded)

	back := resource.Request{Action: resource.Apply, Name: "jobs", Revision: 1}
	accepted, err := w.Requests.Submit(t.Context(), devA, request.Order{Request: back})
	require.NoError(t, err)
	require.Equal(t, []string{"inputs.legacy"}, blamed(accepted.Warnings))
	require.Equal(t, resource.RunSucceeded, w.work(completes).Status)
	want := map[string]any{"delay": "5", "tier": "gold", "zone": groupOf(w.named("lb").ID)}
	require.Equal(t, want, w.named("jobs").Inputs)
	require.Equal(t, upgrade.References, w.named("jobs").References)
}

func TestEachVersionDescribesItsOwnInputs(t *testing.T) {
	w := staged(t, config.Environment{}, withPublishers)
	w.publish(oldQueue)
	w.publish(newQueue)
	retired, err := w.Catalog.Retire(t.Context(), publisher, "queue", "v1")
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
