package resource

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAFingerprintTellsOnlyAccessThatDiffersAndIsNotIgnored(t *testing.T) {
	const hops = MetadataPrefix + "http_put_response_hop_limit"
	res := &Resource{ID: "r", Spec: Spec{Ignore: []string{"aws_instance.this.metadata_options"}}}
	take := func(actual any) Fingerprint {
		attributes := map[string]any{"id": "i-1", "tags_all": map[string]any{TagID: res.ID}, AccessAttribute: actual}
		return res.Fingerprint([]Snapshot{{Type: "aws_instance", Attributes: attributes}}, nil)
	}
	ofState := take(nil)
	require.NotEqual(t, ofState, take(Access{ProfilePath: nil}), "an instance that is not watched yet gets a check")

	res.Watch.Access = map[string]Access{"i-1": {ProfilePath: nil, PublicAddressPath: true, hops: 1.0}}
	require.Equal(t, ofState, take(Access{ProfilePath: nil, hops: 2.0}), "a stopped instance does not tell its address")
	require.NotEqual(t, ofState, take(Access{ProfilePath: "admin"}))
	require.Equal(t, take(Access{ProfilePath: "admin"}), take(map[string]any{ProfilePath: "admin"}), "as JSON gives it")
	require.NotEqual(t, take(Access{ProfilePath: "reader"}), take(Access{ProfilePath: "admin"}))
}

func TestAnAmendedPlanNeedsAnApprovalOfItsOwn(t *testing.T) {
	update := func(address, path string) Change {
		return Change{Address: address, Action: Update, Attributes: []AttributeChange{{Path: path}}}
	}
	plan := Plan{Change: 1, Digest: "terraform's", Changes: []Change{update("aws_instance.b", "instance_type")}}
	plan.Amend(nil)
	require.Equal(t, "terraform's", plan.Digest)

	plan.Amend([]Change{update("aws_instance.b", ProfilePath), update("aws_instance.a", SourceCheckPath)})
	require.NotEqual(t, "terraform's", plan.Digest)
	require.Equal(t, 2, plan.Change)
	require.Equal(t, []string{"aws_instance.a", "aws_instance.b"}, plan.Addresses(Update))
	require.Len(t, plan.Changes[1].Attributes, 2)
}
