package aws

import (
	"slices"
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

func TestAnInterfaceOfRDSIsNotTakenForBadCredentials(t *testing.T) {
	code := func(diagnostic string) string {
		return causes[slices.IndexFunc(causes, func(c cloud.Cause) bool { return c.Pattern.MatchString(diagnostic) })].Code
	}
	const refusal = "https response error StatusCode: 400, api error AuthFailure: "
	const notYours = refusal + "You do not have permission to access the specified resource."
	require.Equal(t, cloud.CodeBlocked, code("detaching RDS ENI (eni-1): operation error EC2: DetachNetworkInterface, "+notYours))
	require.Equal(t, CodeDenied, code("operation error EC2: AssociateAddress, "+notYours))
	require.Equal(t, CodeRejected, code(refusal+"AWS was not able to validate the provided access credentials"))
}

func TestWhoDeletesGroupsAndSubnetsMayDeleteTheInterfacesLeftInThem(t *testing.T) {
	needs, _ := vaultiam.Needs([]string{"aws_db_instance", "aws_subnet"})
	require.Len(t, needs, 2)
	for _, need := range needs {
		require.Contains(t, need.Write, "ec2:DeleteNetworkInterface", need.Name)
	}
}
