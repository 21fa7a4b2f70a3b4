package policy_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/policy"
	"github.com/rigger/rigger/internal/resource"
)

func TestEveryObjectIsHeldToTheRequiredTags(t *testing.T) {
	const (
		right    = `{"tags": null, "tags_all": {"unit": "a"}}`
		wrong    = `{"tags": {"unit": "b"}, "tags_all": {"unit": "b"}}`
		oldDisk  = `{"tags_all": {"unit": "a"}, "root_block_device": [{"tags": {"unit": "b"}}]}`
		contrary = "contradicts"
	)
	for name, c := range map[string]struct {
		cloud, before, after, unknown string
		onlyChanges                   bool
		want                          string
	}{
		"from the provider":       {after: right},
		"given too":               {after: `{"tags": {"unit": "a"}, "tags_all": {"unit": "a"}}`},
		"not taggable":            {after: `{"bucket": "b"}`},
		"deleted":                 {before: wrong},
		"overridden":              {after: wrong, want: contrary},
		"in capitals":             {after: `{"tags": {"UNIT": "b"}, "tags_all": {"UNIT": "b", "unit": "a"}}`, want: contrary},
		"emptied":                 {after: `{"tags": {"unit": ""}}`, unknown: `{"tags_all": true}`, want: contrary},
		"left out":                {after: `{"tags_all": {}}`, want: "would lack"},
		"another is empty":        {after: `{"tags": {"note": ""}}`, unknown: `{"tags_all": true}`},
		"all unknown":             {after: `{}`, unknown: `{"tags": true, "tags_all": true}`, want: "review"},
		"its value unknown":       {after: `{"tags": {}}`, unknown: `{"tags": {"unit": true}, "tags_all": true}`, want: "review"},
		"on a new disk":           {after: oldDisk, want: contrary},
		"on a disk as before":     {before: oldDisk, after: oldDisk},
		"on volumes":              {after: `{"tags_all": {"unit": "a"}, "volume_tags": {"unit": "b"}}`, want: contrary},
		"in a scaling group":      {after: `{"tag": [{"key": "unit", "value": "b"}]}`, want: contrary},
		"kept wrong":              {before: wrong, after: wrong, want: contrary},
		"drift that is spared":    {before: wrong, after: wrong, onlyChanges: true},
		"changed in a narrow run": {before: right, after: wrong, onlyChanges: true, want: contrary},
		"a label":                 {cloud: "gcp", after: `{"tags": ["unit"], "effective_labels": {"unit": "a"}}`},
		"a label overridden":      {cloud: "gcp", after: `{"labels": {"unit": "b"}}`, unknown: `{"effective_labels": true}`, want: contrary},
	} {
		res := &resource.Resource{CloudKey: c.cloud, Spec: resource.Spec{RequiredTags: resource.RequiredTags{"unit": "a"}}}
		review, err := policy.AdmitTags(res, c.onlyChanges, []resource.Object{{
			Type: res.Vendor().Machine.Type, Fresh: c.before == "",
			Before: decoded(t, c.before), After: decoded(t, c.after), Unknown: decoded(t, c.unknown),
		}})
		if c.want == "" || c.want == "review" {
			require.NoError(t, err, name)
			require.Equal(t, c.want == "review", len(review) > 0, name)
		} else {
			require.ErrorContains(t, err, c.want, name)
		}
	}
}
