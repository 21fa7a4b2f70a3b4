package sentry

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/identity"
)

func TestOnlyTheVeryObjectIsAResourcesOwn(t *testing.T) {
	const home = ""
	own := belongings{}
	own.add(identity.Object{Type: "aws_dynamodb_table", Values: map[string]any{
		"id": "Orders", "name": "Orders", "arn": "arn:aws:dynamodb:us-east-1:123456789012:table/Orders", "tags": nil,
	}}, home, false)
	own.add(identity.Object{Type: "aws_security_group", Values: map[string]any{
		"id": "sg-0000000a", "name": "web", "arn": "arn:aws:ec2:us-east-1:123456789012:security-group/sg-0000000a", "tags": nil,
	}}, home, false)

	named := func(text, region string, types ...string) identity.Mention {
		return identity.Mention{Text: text, Types: types, Keys: []identity.Key{{Place: identity.Place{Region: region}}}}
	}
	for _, test := range []struct {
		mention identity.Mention
		more    bool
	}{
		{named("Orders", "us-east-1", "aws_dynamodb_table"), false},
		{named("arn:aws:dynamodb:us-east-1:123456789012:table/Orders/*", ""), false},
		{named("sg-0000000a", ""), false},
		{named("orders", "us-east-1", "aws_dynamodb_table"), true},
		{named("Orders", "us-west-2", "aws_dynamodb_table"), true},
		{named("Orders", "us-east-1", "aws_iam_role"), true},
		{named("Orders", "us-east-1", "aws_dynamodb_table", "aws_glue_catalog_table"), true},
		{named("web", "us-east-1", "aws_security_group"), true},
	} {
		_, more, _ := own.beyond(test.mention, home)
		require.Equal(t, test.more, more, "%+v", test.mention)
	}
	_, more, _ := own.beyond(named("Orders", "us-east-1", "aws_dynamodb_table"), "210987654321")
	require.True(t, more, "in another account the name is another table's")
}
