package config_test

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRequiredTagsMustSuitEveryCloudInUse(t *testing.T) {
	const (
		onAWS  = "accounts:\n  main: {id: \"111111111111\", role: rigger}\n"
		onBoth = onAWS + "  shop: {cloud: gcp, id: shop-prod, role: rigger}\n"
	)
	loaded := mustLoad(t, onAWS+"defaults:\n  tags: {CostCentre: 0815, Cost Unit: ' R+D ', pci: true}\n")
	require.EqualValues(t, map[string]string{"CostCentre": "0815", "Cost Unit": "R+D", "pci": "true"}, loaded.Defaults.Tags)
	mustLoad(t, onBoth+"defaults: {tags: {cost-centre: 4711}}")

	for text, problem := range map[string]string{
		onAWS + "defaults: {tags: {'Rigger:owner': a}}":                                "reserved",
		onAWS + "owners: {team-a: {tags: {'aws:x': a}}}":                               "reserved",
		onBoth + "environments: {prod: {tags: {rigger-id: a}}}":                        "reserved",
		onAWS + "defaults: {tags: {team: ''}}":                                         "needs a value",
		onAWS + "defaults: {tags: {team: 'a\"b'}}":                                     "would refuse this tag",
		onBoth + "defaults: {tags: {CostCentre: a}}":                                   "would refuse this label",
		onBoth + "defaults: {tags: {team: R+D}}":                                       "would refuse this label",
		onAWS + "aws: {ignore_tags: ['policy:*']}\ndefaults: {tags: {'policy:a': b}}":  "aws.ignore_tags",
		onBoth + "gcp: {ignore_labels: [team]}\ndefaults: {tags: {team: b}}":           "gcp.ignore_labels",
		onAWS + "defaults: {tags: {team: a}}\nenvironments: {prod: {tags: {Team: b}}}": "spelt team elsewhere",
	} {
		_, err := load(t, text)
		require.ErrorContains(t, err, problem, text)
	}
}
