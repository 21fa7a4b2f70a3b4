package aws

import (
	"context"
	"fmt"
	"strings"

	vaultiam "github.com/rigger/rigger/deploy/vault-iam"
)

// Unmanageable asks IAM's simulator for one telling action of each service. It only reads.
func (c *Client) Unmanageable(ctx context.Context, objectTypes []string) (sentences []string, _ error) {
	principal, err := c.Principal(ctx)
	if err != nil {
		return nil, err
	}
	needs, unknown := vaultiam.Needs(objectTypes)
	for _, need := range needs {
		use := Use{Actions: []string{need.Probe}, ARN: "*"}
		if need.Name == "iam" {
			use.ARN = fmt.Sprintf("arn:%s:iam::%s:role/rigger/any", principal.Partition, principal.AccountID)
		}
		switch denied, err := c.Denied(ctx, principal, use); {
		case err != nil && !need.Shipped:
			sentences = append(sentences,
				fmt.Sprintf("Cannot tell whether the role can manage %s: %s If not: %s",
					need, whyUnknown(err, "iam:SimulatePrincipalPolicy"), need.Remedy()))
		case len(denied) > 0:
			sentences = append(sentences, fmt.Sprintf("The role cannot manage %s. %s", need, need.Remedy()))
		}
	}
	if len(unknown) > 0 {
		sentences = append(sentences,
			fmt.Sprintf("Rigger does not know which rights %s take, so give the roles those yourself.",
				strings.Join(unknown, ", ")))
	}
	return sentences, nil
}
