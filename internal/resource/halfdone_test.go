package resource

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func updating(attributes ...AttributeChange) []Change {
	return []Change{{Address: "wall.a", Action: Update, Attributes: attributes}}
}

func TestAnAttributeAtAThirdValueIsTheRunsWork(t *testing.T) {
	size := AttributeChange{Path: "size", Before: "s", After: "l"}
	shown := Plan{Changes: updating(AttributeChange{Path: "rule[0].port", Before: "1", After: "2"}, size)}
	rest := Plan{Changes: updating(
		AttributeChange{Path: "rule[0].port", Before: "3", After: "2"},
		AttributeChange{Path: "rule[1].port", After: "3"},
		size, AttributeChange{Path: `tags["Other"]`, Before: "x"})}
	done := shown.Done(&rest)
	require.Equal(t, updating(
		AttributeChange{Path: "rule[0].port", Before: "1", After: "3"},
		AttributeChange{Path: "rule[1].port", Before: "3"},
	), done)

	require.Equal(t, DriftNone, Watch{Left: done}.Outside(NewDrift(done, nil)).Status)
	since := updating(AttributeChange{Path: "rule[0].port", Before: "1", After: "22"})
	require.Equal(t, DriftFound, Watch{Left: done}.Outside(NewDrift(since, nil)).Status)
}

func TestAnObjectThatARunMadeOrDeletedIsNoDrift(t *testing.T) {
	left := []Change{{Address: "wall.new", Action: Create}, {Address: "wall.old", Action: Delete}}
	require.Equal(t, DriftNone, Watch{Left: left}.Outside(NewDrift(left, nil)).Status)
	gone := []Change{{Address: "wall.other", Action: Delete}}
	require.Equal(t, DriftMissing, Watch{Left: left}.Outside(NewDrift(gone, nil)).Status)
}
