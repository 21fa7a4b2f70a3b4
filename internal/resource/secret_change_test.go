package resource

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestOnlyAnUnfinishedUpdateOfASecretIsInDoubt(t *testing.T) {
	size, password := AttributeChange{Path: "size"}, AttributeChange{Path: "password", Sensitive: true}
	update := func(attributes ...AttributeChange) Change {
		return Change{Address: "db.this", Action: Update, Attributes: attributes}
	}
	made := Change{Address: "random_password.this", Action: Replace}
	plan := &Plan{Changes: []Change{update(size, password), made, {Address: "queue.this", Action: Create}}}

	require.Contains(t, DoubtOver(plan.SecretsLeft([]Change{made, update(size)})), "db.this took its new password,")
	require.Empty(t, plan.SecretsLeft([]Change{made, update(password)}))
	left := plan.SecretsLeft([]Change{{Address: made.Address, Action: Delete}, update(password)})
	require.Equal(t, []Change{made}, left)
	require.Empty(t, DoubtOver(left))
	require.NotEmpty(t, update(AttributeChange{Path: "password_wo_version"}).Secrets())
}

func TestADoubtOutlastsTheRunsThatDoNotEndIt(t *testing.T) {
	res := &Resource{Applied: true, Settled: Ready, Watch: Watch{Doubt: "It is in doubt."}}
	for _, run := range []*Run{
		{Action: Apply, Status: RunFailed, AppliedAt: new(Now()), Effects: []string{"1.", "2.", "3.", "4.", "5.", res.Watch.Doubt}},
		{Action: Apply, Status: RunFailed, Error: Errorf(CodeDenied, "No.")},
		{Action: Apply, Status: RunSucceeded, Options: Options{Narrow: true}},
	} {
		res.Track(run)
		require.Equal(t, Failed, res.Status)
		require.Contains(t, res.Error.Message, res.Watch.Doubt)
	}
}
