package aws

import (
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/stretchr/testify/require"

	vaultiam "github.com/rigger/rigger/deploy/vault-iam"
	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
)

func TestAGroupIsNotReplacedUnderADatabase(t *testing.T) {
	deleteFirst := tfjson.Actions{tfjson.ActionDelete, tfjson.ActionCreate}
	plan := func(group, database tfjson.Actions) error {
		_, err := regroupings([]*tfjson.ResourceChange{
			{Type: "aws_security_group", Change: &tfjson.Change{Actions: group, Before: map[string]any{"id": "sg-1"}}},
			{Type: "aws_db_instance", Address: "aws_db_instance.this", Change: &tfjson.Change{
				Actions: database, Before: map[string]any{"id": "db-1", groupsPath: []any{"sg-1", "sg-2"}},
			}},
		})
		return err
	}
	err := plan(deleteFirst, tfjson.Actions{tfjson.ActionUpdate})
	require.Equal(t, cloud.CodeBlocked, resource.CodeOf(err))
	require.ErrorContains(t, err, "aws_db_instance.this")
	require.NoError(t, plan(deleteFirst, deleteFirst), "the database goes first")
	require.NoError(t, plan(tfjson.Actions{tfjson.ActionCreate, tfjson.ActionDelete}, tfjson.Actions{tfjson.ActionUpdate}))
}

func TestWhoDeletesGroupsAndSubnetsMayDeleteTheInterfacesLeftInThem(t *testing.T) {
	needs, _ := vaultiam.Needs([]string{"aws_db_instance", "aws_subnet"})
	require.Len(t, needs, 2)
	for _, need := range needs {
		require.Contains(t, need.Write, "ec2:DeleteNetworkInterface", need.Name)
	}
}
