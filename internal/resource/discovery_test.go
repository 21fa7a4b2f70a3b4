package resource

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestDiscoveriesGetValidDistinctFreeNames(t *testing.T) {
	tag := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"", "web", "Web ", "db", "i-00000001", strings.Repeat("long-", 30)}))
	rapid.Check(t, func(t *rapid.T) {
		var found []*Discovery
		for i, name := range rapid.SliceOfN(tag, 0, 20).Draw(t, "tags") {
			found = append(found, &Discovery{Blueprint: InstanceBlueprint, CloudID: fmt.Sprintf("i-%08x", i), Tags: map[string]string{"Name": name}})
		}
		NameDiscoveries(found, []string{"db"})
		seen := map[string]bool{"db": true}
		for _, d := range found {
			parsed, err := ParseName(d.Name)
			require.NoError(t, err)
			require.Equal(t, d.Name, parsed)
			require.False(t, seen[d.Name], d.Name)
			seen[d.Name] = true
		}
	})
}

func TestANameResemblesItsObject(t *testing.T) {
	found := []*Discovery{
		{Blueprint: InstanceBlueprint, CloudID: "i-00000001", Tags: map[string]string{"Name": "Café Prod_1"}},
		{Blueprint: InstanceBlueprint, CloudID: "i-00000002", Tags: map[string]string{"Name": "数据库"}},
		{Blueprint: BucketBlueprint, CloudID: "logs.example.com", Tags: map[string]string{"Name": "other"}},
	}
	NameDiscoveries(found, nil)
	require.Equal(t, []string{"cafe-prod-1", "i-00000002", "logs-example-com"}, []string{found[0].Name, found[1].Name, found[2].Name})
}
