package blueprint_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/blueprint"
)

func TestWhatRDSWouldRefuseIsRefusedOnArrival(t *testing.T) {
	latest := embedded(t, "aws-rds-postgres")
	old, err := blueprint.Load(os.DirFS("testdata/431cd78/aws-rds-postgres"))
	require.NoError(t, err)
	revise := func(version *blueprint.Blueprint, held inputs, members string) error {
		change := blueprint.Change{Name: "db", Held: blueprint.Version{Blueprint: old, Inputs: held}, Applied: true, Latest: latest}
		_, err := version.Revise(held, fromJSON(t, "{"+members+"}"), change)
		return err
	}
	for _, c := range []limit{
		{`"tags": {"Équipe 1": "a_b.c:d/e=f+g-h@i", "empty": ""}`, "", ""},
		{`"tags": {"team": "a, b"}`, "tags", "only letters"},
		{`"tags": {"cost(centre)": "1"}`, "tags", "only letters"},
		{`"tags": {"a": "one\ntwo"}`, "tags", "only letters"},
		{`"tags": {"RDS:a": "1"}`, "tags", "reserves"},
		{`"tags": {"a": "aws:b"}`, "tags", "reserves"},
		{`"storage_gb": 399`, "", ""},
	} {
		c.require(t, revise(latest, nil, c.members))
		c.require(t, revise(old, nil, c.members))
	}
	require.ErrorContains(t, revise(old, nil, `"storage_gb": 400`), "Upgrade the resource")
	require.NoError(t, revise(latest, nil, `"storage_gb": 400`))
	require.NoError(t, revise(old, inputs{"storage_gb": 400}, `"storage_gb": 500`), "it has the higher baseline already")
}
