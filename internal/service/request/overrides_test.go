package request_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	st "github.com/rigger/rigger/internal/service/servicetest"
)

func TestAPromotedReferenceFollowsTheSourceAndAChosenOneStays(t *testing.T) {
	for _, stored := range []string{"with notes", "without notes"} {
		t.Run(stored, func(t *testing.T) {
			w := st.Staged(t, config.Environment{})
			do := func(request resource.Request) { w.Once(request, resource.RunSucceeded) }
			for _, name := range []string{"lb", "edge"} {
				do(st.VM(name+"-dev", "dev", st.Sized("t3.micro")))
				do(st.Promotion(name+"-prod", name+"-dev", nil))
			}
			do(referring(st.VM("web", "dev", st.Sized("t3.micro")), "lb-dev"))
			do(st.Promotion("follows", "web", nil))
			do(referring(st.Promotion("given", "web", nil), "edge-prod"))
			do(st.Promotion("edited", "web", nil))
			do(referring(st.VM("edited", "", nil), "edge-prod"))
			do(referring(st.VM("edited", "", nil), "lb-prod"))
			if stored == "without notes" {
				const forget = `UPDATE resources SET spec = spec - 'overrides' - 'promoted_references'`
				_, err := connect(w).Exec(t.Context(), forget)
				require.NoError(t, err)
			}

			literal := []any{"sg-0000000000000000a"}
			do(st.VM("web", "", map[string]any{groups: literal}))
			require.Empty(t, w.Forecast(st.DevA, st.Promotion("follows", "web", nil)).Warnings)
			do(st.Promotion("follows", "web", nil))
			require.Empty(t, w.Get("follows").References)
			require.Empty(t, w.Get("follows").Overrides)
			require.Equal(t, literal, w.Get("follows").Inputs[groups])

			for name, source := range map[string]string{"given": "edge-prod", "edited": "lb-prod"} {
				warnings := w.Forecast(st.DevA, st.Promotion(name, "web", nil)).Warnings
				require.Len(t, warnings, 1)
				require.Contains(t, warnings[0].Message, "keeps its own reference")
				do(st.Promotion(name, "web", nil))
				require.Equal(t, source+".security_group_id", w.Get(name).References[groups])
				require.Equal(t, []string{groups}, w.Get(name).Overrides)
			}

			do(st.Promotion("given", "web", map[string]any{groups: nil}))
			require.Equal(t, literal, w.Get("given").Inputs[groups])
			for _, name := range []string{"lb", "edge"} {
				do(referring(st.VM("web", "", nil), name+"-dev"))
				do(st.Promotion("given", "web", nil))
				require.Equal(t, name+"-prod.security_group_id", w.Get("given").References[groups])
			}
			do(st.VM("web", "", map[string]any{groups: nil}))
			do(st.Promotion("given", "web", nil))
			require.NotContains(t, w.Get("given").Inputs, groups)
		})
	}
}

func TestGoingBackRestoresWhichInputsAreOverrides(t *testing.T) {
	w := st.Staged(t, config.Environment{})
	back := func(revision int, inputs map[string]any) []string {
		request := resource.Request{Action: resource.Apply, Name: "live", Revision: revision, Inputs: inputs}
		w.Once(request, resource.RunSucceeded)
		return w.Get("live").Overrides
	}
	w.Once(st.VM("web", "dev", st.Sized("t3.micro")), resource.RunSucceeded)
	w.Once(st.Promotion("live", "web", nil), resource.RunSucceeded)
	w.Once(st.Promotion("live", "web", st.Sized("m5.large")), resource.RunSucceeded)
	require.Empty(t, back(1, nil))

	w.Once(st.VM("web", "", st.Sized("t3.small")), resource.RunSucceeded)
	w.Once(st.Promotion("live", "web", nil), resource.RunSucceeded)
	require.Equal(t, "t3.small", w.Get("live").Inputs["instance_type"])
	require.Equal(t, []string{"instance_type"}, back(2, nil))
	require.Equal(t, []string{"key_name"}, back(1, map[string]any{"key_name": "operators"}))
}
