package worker

import (
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/statefile"
)

func TestAnObjectIsRecoveredOnlyToItsOnePlace(t *testing.T) {
	place := func(address, role string) *tfjson.ResourceChange {
		return rawChange(address, tfjson.ActionCreate, nil, attributes{"labels": attributes{"Role": role}})
	}
	vm := func(id, role string) cloud.Object {
		return cloud.Object{Type: "nimbus_vm", ID: id, Tags: map[string]string{"Role": role}}
	}
	j := planning(resource.Apply, nil)
	places := []*tfjson.ResourceChange{place("nimbus_vm.web", "web"), place("nimbus_vm.db", "db"), place("nimbus_disk.a", "db")}
	matches, err := j.match(places, []cloud.Object{vm("vm-1", "db"), vm("vm-2", "web")})
	require.NoError(t, err)
	require.Equal(t, []recovered{{"nimbus_vm.db", "vm-1"}, {"nimbus_vm.web", "vm-2"}}, matches)

	for name, lacking := range map[string][]cloud.Object{"twins": {vm("vm-1", "db"), vm("vm-2", "db")}, "no place": {vm("vm-1", "cache")}} {
		_, err = j.match(places, lacking)
		require.Equal(t, codeAmbiguous, resource.CodeOf(err), name)
		require.ErrorContains(t, err, "vm-1")
		require.ErrorContains(t, err, "In Nimbus, remove the rigger-id tag from each one")
	}
}

func TestAStateThatLacksAnObjectDoesNotHoldAll(t *testing.T) {
	one := &statefile.State{Objects: []statefile.Object{{Type: "nimbus_vm", ID: "a"}}}
	two := &statefile.State{Objects: []statefile.Object{{Type: "nimbus_disk", ID: "a"}, {Type: "nimbus_vm", ID: "a"}}}
	require.True(t, holdsAll(two, one))
	require.False(t, holdsAll(one, two))
}
