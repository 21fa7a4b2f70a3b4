package worker

import (
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/statefile"
	"github.com/rigger/rigger/internal/work"
	"github.com/rigger/rigger/worker/internal/terraform"
)

func TestAnOlderProviderMayNotLoseAnObject(t *testing.T) {
	const address = "aws_sns_topic.west"
	res := &resource.Resource{}
	b := &bench{attempt: &attempt{Claim: work.Claim{Resource: res, Run: &resource.Run{ResourceName: "alerts"}}}}
	planned := &terraform.PlanResult{Raw: &tfjson.Plan{ResourceDrift: []*tfjson.ResourceChange{
		{Address: address, Change: &tfjson.Change{Actions: tfjson.Actions{tfjson.ActionDelete}}},
	}}}
	err := b.refuseOrphans(planned, map[string]string{address: ""})
	require.Equal(t, codeBeyondProvider, resource.CodeOf(err))
	require.ErrorContains(t, err, address)
	require.NoError(t, b.refuseOrphans(planned, map[string]string{"random_password.this": ""}), "its own provider has not moved")

	res.Drift.Changes = []resource.Change{{Address: address, Action: resource.Delete}}
	require.NoError(t, b.refuseOrphans(planned, map[string]string{address: ""}), "the newer provider has missed it too")

	res.Region = "us-east-1"
	deletion := &tfjson.ResourceChange{
		Address: address, Type: "aws_sns_topic", Change: &tfjson.Change{Before: map[string]any{"id": "alerts"}},
	}
	planned.Raw = &tfjson.Plan{ResourceChanges: []*tfjson.ResourceChange{deletion}}
	require.NoError(t, b.refuseOrphans(planned, nil), "a plan that lowers nothing has no prior state")
	planned.Prior = &statefile.State{Objects: []statefile.Object{{Address: address}}}
	require.NoError(t, b.refuseOrphans(planned, map[string]string{address: "us-east-1"}))
	require.Error(t, b.refuseOrphans(planned, map[string]string{address: "us-west-2"}), "it has found a namesake")

	// An alias may look anywhere, and then the ARN tells where it has.
	deletion.Change.Before = map[string]any{"arn": "arn:aws:sns:eu-west-1:123456789012:alerts"}
	require.NoError(t, b.refuseOrphans(planned, map[string]string{address: "eu-west-1"}))
	require.Error(t, b.refuseOrphans(planned, map[string]string{address: "us-east-1"}))

	deletion.DeposedKey, deletion.Change.Before = "00000001", nil
	require.Error(t, b.refuseOrphans(planned, map[string]string{address: ""}))
}

func TestABareMajorVersionWasNoUpperBound(t *testing.T) {
	for constraint, was := range map[string]string{
		"~> 5": ">= 5", "~>5, != 5.1.0": ">= 5, != 5.1.0", "~> 5.0": "~> 5.0", ">= 4, ~> 5.10.1": ">= 4, ~> 5.10.1",
	} {
		require.Equal(t, was, bareMajor.ReplaceAllString(constraint, ">= $1"))
	}
}
