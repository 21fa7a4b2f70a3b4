package resource

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestFingerprintOfRulesIgnoresOrderAndBundling(t *testing.T) {
	res := &Resource{ID: "r"}
	group := func(rules []any) Fingerprint {
		attributes := map[string]any{"id": "sg-1", "tags_all": map[string]any{TagID: res.ID}, "ingress": rules}
		return res.Fingerprint([]Snapshot{{Type: "aws_security_group", Attributes: attributes}}, nil)
	}
	rapid.Check(t, func(t *rapid.T) {
		port := rapid.Int32Range(0, 65535).Draw(t, "port")
		var bundled, single []any
		for _, source := range rapid.SliceOfNDistinct(rapid.StringMatching(`10\.\d\.0\.0/16`), 1, 5, rapid.ID).Draw(t, "sources") {
			bundled = append(bundled, source)
			single = append(single, map[string]any{"protocol": "tcp", "from_port": port, "to_port": port, "cidr_blocks": []any{source}})
		}
		state := group([]any{map[string]any{"protocol": "tcp", "from_port": float64(port), "to_port": float64(port), "cidr_blocks": bundled}})
		require.Equal(t, state, group(rapid.Permutation(single).Draw(t, "listed")))
		require.NotEqual(t, state, group(single[1:]))
	})
}

func TestFingerprintOfAnInstance(t *testing.T) {
	res := &Resource{ID: "r", InstanceType: "t3.micro", Spec: Spec{Ignore: []string{`aws_instance.this.tags["a.b"]`}}}
	take := func(attribute string, value any, tag string) Fingerprint {
		attributes := map[string]any{"id": "i-1", "instance_type": "t3.micro", PowerPath: "running", "tags_all": map[string]any{TagID: res.ID, tag: "x"}}
		attributes[attribute] = value
		return res.Fingerprint([]Snapshot{{Type: "aws_instance", Attributes: attributes}}, []string{"policy:*", "Exact"})
	}
	untouched := take("public_ip", "192.0.2.1", "Exact")
	for _, tag := range []string{"a.b", "policy:x"} {
		require.Equal(t, untouched, take(PowerPath, "pending", tag), tag)
	}
	require.Equal(t, untouched, take(PowerPath, "stopping", "Exact").Powered())
	for _, changed := range []Fingerprint{
		take(PowerPath, "stopping", "Exact"), take("instance_type", "t3.large", "Exact"), take("vpc_security_group_ids", []any{"sg-1"}, "Exact"),
		take("public_ip", "", "Exactly"), take("public_ip", "", TagID),
	} {
		require.NotEqual(t, untouched, changed)
	}
}
