package aws

import (
	"context"
	"slices"

	"github.com/rigger/rigger/internal/resource"
)

// alwaysEnabled is complete for good: an account must opt in to every region opened since March 2019.
var alwaysEnabled = []string{
	"ap-northeast-1", "ap-northeast-2", "ap-northeast-3", "ap-south-1", "ap-southeast-1", "ap-southeast-2", "ca-central-1",
	"eu-central-1", "eu-north-1", "eu-west-1", "eu-west-2", "eu-west-3",
	"sa-east-1", "us-east-1", "us-east-2", "us-west-1", "us-west-2",
}

// CheckRegion fails if an opt-in region rejects a client's credentials, which AWS reports only as an invalid token.
// Any other trouble is left to the calls that follow.
func CheckRegion(ctx context.Context, client *Client, region string) error {
	optIn := slices.Contains(resource.Regions, region) && !slices.Contains(alwaysEnabled, region)
	if !optIn || resource.CodeOf(client.In(region).Ping(ctx)) != CodeRejected {
		return nil
	}
	return resource.Errorf(CodeRejected, "AWS rejects Vault's credentials in the opt-in region %s.", region).
		WithHint("Either the account has not enabled %s, or Vault uses the global STS endpoint, whose tokens such a region rejects. "+
			"An administrator should enable it, or set sts_region in deploy/vault-iam.", region)
}
