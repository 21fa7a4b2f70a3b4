package request_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	st "github.com/rigger/rigger/internal/service/servicetest"
)

func TestNeitherAPromotionNorGoingBackMovesASnapshot(t *testing.T) {
	w := st.Staged(t, config.Environment{})
	database := func(name string, inputs map[string]any) resource.Request {
		request := st.VM(name, "", inputs)
		request.Blueprint = "aws-rds-postgres"
		return request
	}
	snapshotOf := func(name string) any { return w.Get(name).Inputs["restore_from"] }
	first := database("trial", map[string]any{"restore_from": " Of-Dev ", "backup_days": 1})
	first.Environment = "dev"
	w.Do(st.DevA, first)
	require.Equal(t, "of-dev", snapshotOf("trial"))

	w.Do(st.DevA, st.Promotion("live", "trial", nil))
	require.Nil(t, snapshotOf("live"))
	w.Do(st.DevA, database("live", map[string]any{"restore_from": "of-prod"}))
	w.Do(st.DevA, database("trial", map[string]any{"restore_from": "later", "backup_days": 2}))
	w.Do(st.DevA, st.Promotion("live", "trial", map[string]any{"restore_from": nil}))
	require.Equal(t, "of-prod", snapshotOf("live"))
	require.EqualValues(t, "2", w.Get("live").Inputs["backup_days"])

	for name, kept := range map[string]string{"trial": "later", "live": "of-prod"} {
		w.Do(st.DevA, resource.Request{Action: resource.Apply, Name: name, Revision: 1})
		require.Equal(t, kept, snapshotOf(name))
		require.EqualValues(t, "1", w.Get(name).Inputs["backup_days"])
	}
	w.Refuses(st.DevA, database("trial", map[string]any{"restore_from": "a--b"}), resource.CodeInvalid, "name or the ARN")
}
