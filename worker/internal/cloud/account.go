package cloud

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sts"
)

// Account returns the id of the account that the credentials belong to. It needs no permission.
func (c *Client) Account(ctx context.Context) (string, error) {
	identity, err := sts.NewFromConfig(c.sdk).GetCallerIdentity(ctx, nil)
	if err != nil {
		return "", explain(ctx, err)
	}
	return aws.ToString(identity.Account), nil
}
