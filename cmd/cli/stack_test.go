package cli

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
)

func TestAStaleMemberIsMendedThroughItsStack(t *testing.T) {
	stack := &client.Resource{Name: "shop", Members: []client.Member{{Member: "db"}, {Member: "app", Stale: true}}}
	require.Equal(t, "the member app (rigger apply shop takes the new values)", outOfDate(stack))
	member := &client.Resource{Name: "shop-app", Stack: "shop", StaleReferences: []string{"password"}}
	require.Equal(t, "password (rigger apply shop takes the new values)", outOfDate(member))
	require.Empty(t, outOfDate(&client.Resource{Name: "web"}))
}

func TestAMemberThatIsBilledByUseIsNotOfUnknownCost(t *testing.T) {
	whole := &client.Plan{Charges: []client.Charge{
		{Address: "queue/aws_sqs_queue.this", Basis: client.ByUse},
		{Address: "db/aws_kms_key.this", Basis: client.ByUse},
		{Address: "db/aws_db_instance.this", Basis: client.PriceUnknown},
	}}
	require.Equal(t, "billed by use", costOfShare(whole, client.BatchItem{Member: "queue", Plan: &client.Plan{}}))
	require.Equal(t, "unknown", costOfShare(whole, client.BatchItem{Member: "db", Plan: &client.Plan{}}))
}

func TestOnlyTheRequesterIsSaidToBeUnableToApprove(t *testing.T) {
	wait := batchWaits(&client.Batch{
		Requester: "user:default/x", Approvers: []string{"group:default/leads"}, Approval: &client.Approval{Kind: client.Review},
	})
	require.Contains(t, wait.Hint, "user:x asked for it, and so cannot approve it.\nleads can approve it until")
}
