package gcp

import (
	"net/http"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/cloud"
)

func update(before, after fields) *tfjson.ResourceChange {
	change := &tfjson.Change{Actions: tfjson.Actions{tfjson.ActionUpdate}, Before: before, After: after}
	return &tfjson.ResourceChange{Address: "this", Type: instanceType, Change: change}
}

func TestWhatKeepsAnObjectFromBeingDeleted(t *testing.T) {
	p := newProject(t)
	p.bucket("US", "full", nil)
	p.bucket("US", "empty", nil)
	own := cloud.Existing{Type: bucketType + "_object", Attributes: fields{"bucket": "full"}}
	for name, c := range map[string]struct {
		bucket  fields
		beside  []cloud.Existing
		blocked bool
	}{
		"full":                     {fields{"name": "full"}, nil, true},
		"protected":                {fields{"name": "empty", "deletion_protection": true}, nil, true},
		"empty":                    {fields{"name": "empty"}, nil, false},
		"gone":                     {fields{"name": "gone"}, nil, false},
		"forced":                   {fields{"name": "full", "force_destroy": true}, nil, false},
		"filled by its own module": {fields{"name": "full"}, []cloud.Existing{own}, false},
	} {
		obstacle, err := p.owner.Obstacle(t.Context(), cloud.Existing{Type: bucketType, Attributes: c.bucket}, c.beside, nil)
		require.NoError(t, err, name)
		require.Equal(t, c.blocked, obstacle != nil, name)
	}

	p.refuse(1, "/o", http.StatusForbidden, "forbidden")
	_, err := p.owner.Obstacle(t.Context(), cloud.Existing{Type: bucketType, Attributes: fields{"name": "full"}}, nil, nil)
	requireCode(t, CodeDenied, err)
}

func TestASizeThatTheZoneLacksIsRefusedAtThePlan(t *testing.T) {
	p := newProject(t)
	resize := func(size string) (string, error) {
		before, after := fields{"machine_type": "e2-small"}, fields{"machine_type": size, "zone": "us-central1-a"}
		return p.owner.CheckChange(t.Context(), update(before, after))
	}
	warning, err := resize("e2-medium")
	require.NoError(t, err)
	require.Empty(t, warning)

	_, err = resize("e2-vast")
	requireCode(t, CodeUnsupported, err)

	p.refuse(1, "/machineTypes/", http.StatusForbidden, "forbidden")
	warning, err = resize("e2-vast")
	require.NoError(t, err)
	require.Contains(t, warning, "may not ask")
}

func TestOnlyALabelAddedByHandIsBroughtIntoView(t *testing.T) {
	p := newProject(t)
	all := fields{"team": "a", vendor.Labels.ID: "one", "goog-ops-agent": "v2", "billing-code": "7"}
	state := fields{"labels": fields{"team": "a"}, "terraform_labels": fields{"team": "a"}, "effective_labels": all}
	values, _, err := p.owner.Mend(t.Context(), update(state, state))
	require.NoError(t, err)
	require.Nil(t, values)

	all["by-hand"] = "yes"
	values, _, err = p.owner.Mend(t.Context(), update(state, state))
	require.NoError(t, err)
	whole := fields{"team": "a", "by-hand": "yes"}
	require.Equal(t, fields{"labels": whole, "terraform_labels": whole}, values)
}
