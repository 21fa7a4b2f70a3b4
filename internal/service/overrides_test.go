package service_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
)

func TestAPromotedReferenceFollowsTheSourceAndAChosenOneStays(t *testing.T) {
	for _, stored := range []string{"with notes", "without notes"} {
		t.Run(stored, func(t *testing.T) {
			w := staged(t, config.Environment{})
			do := func(request resource.Request) { w.once(request, resource.RunSucceeded) }
			for _, name := range []string{"lb", "edge"} {
				do(vm(name+"-dev", "dev", sized("t3.micro")))
				do(promotion(name+"-prod", name+"-dev", nil))
			}
			do(referring(vm("web", "dev", sized("t3.micro")), "lb-dev"))
			do(promotion("follows", "web", nil))
			do(referring(promotion("given", "web", nil), "edge-prod"))
			do(promotion("edited", "web", nil))
			do(referring(vm("edited", "", nil), "edge-prod"))
			do(referring(vm("edited", "", nil), "lb-prod"))
			if stored == "without notes" {
				const forget = `UPDATE resources SET spec = spec - 'overrides' - 'promoted_references'`
				_, err := w.database().Exec(t.Context(), forget)
				require.NoError(t, err)
			}

			literal := []any{"sg-0000000000000000a"}
			do(vm("web", "", map[string]any{groups: literal}))
			require.Empty(t, w.forecast(devA, promotion("follows", "web", nil)).Warnings)
			do(promotion("follows", "web", nil))
			require.Empty(t, w.named("follows").References)
			require.Empty(t, w.named("follows").Overrides)
			require.Equal(t, literal, w.named("follows").Inputs[groups])

			for name, source := range map[string]string{"given": "edge-prod", "edited": "lb-prod"} {
				warnings := w.forecast(devA, promotion(name, "web", nil)).Warnings
				require.Len(t, warnings, 1)
				require.Contains(t, warnings[0].Message, "keeps its own reference")
				do(promotion(name, "web", nil))
				require.Equal(t, source+".security_group_id", w.named(name).References[groups])
				require.Equal(t, []string{groups}, w.named(name).Overrides)
			}

			do(promotion("given", "web", map[string]any{groups: nil}))
			require.Equal(t, literal, w.named("given").Inputs[groups])
			for _, name := range []string{"lb", "edge"} {
				do(referring(vm("web", "", nil), name+"-dev"))
				do(promotion("given", "web", nil))
				require.Equal(t, name+"-prod.security_group_id", w.named("given").References[groups])
			}
			do(vm("web", "", map[string]any{groups: nil}))
			do(promotion("given", "web", nil))
			require.NotContains(t, w.named("given").Inputs, groups)
		})
	}
}

func TestGoingBackRestoresWhichInputsAreOverrides(t *testing.T) {
	w := staged(t, config.Environment{})
	back := func(revision int, inputs map[string]any) []string {
		request := resource.Request{Action: resource.Apply, Name: "live", Revision: revision, Inputs: inputs}
		w.once(request, resource.RunSucceeded)
		return w.named("live").Overrides
	}
	w.once(vm("web", "dev", sized("t3.micro")), resource.RunSucceeded)
	w.once(promotion("live", "web", nil), resource.RunSucceeded)
	w.once(promotion("live", "web", sized("m5.large")), resource.RunSucceeded)
	require.Empty(t, back(1, nil))

	w.once(vm("web", "", sized("t3.small")), resource.RunSucceeded)
	w.once(promotion("live", "web", nil), resource.RunSucceeded)
	require.Equal(t, "t3.small", w.named("live").Inputs["instance_type"])
	require.Equal(t, []string{"instance_type"}, back(2, nil))
	require.Equal(t, []string{"key_name"}, back(1, map[string]any{"key_name": "operators"}))
}
