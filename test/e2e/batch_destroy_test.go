package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
)

func TestAStackIsDestroyedThoughOneMemberIsInAnothersGroup(t *testing.T) {
	s := newStack(t)
	s.publish(folder(t, "blueprint.yaml", `name: tiers
members:
  back:
    blueprint: aws-ec2
    inputs: {instance_type: t3.micro}
  front:
    blueprint: aws-ec2
    inputs: {instance_type: t3.micro}
    references: {security_group_ids: back.security_group_id}
`))
	s.do(from("tiers", "tiers", nil))
	back := s.get("tiers-back")
	require.Len(t, groupsOf(t, back.ID), 1)

	s.do(action("tiers", client.Destroy))
	require.Empty(t, groupsOf(t, back.ID))
}
