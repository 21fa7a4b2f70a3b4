package aws

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/identity"
	"github.com/rigger/rigger/internal/resource"
)

// Locate asks EC2 for its own tags, which the tagging API lags behind.
func (c *Client) Locate(ctx context.Context, resourceID, objectType string) (objects []cloud.Object, _ error) {
	prefix := identity.Builtin.Of(objectType).Prefix
	if prefix == "" {
		return nil, nil
	}
	ids, err := c.liveIDs(ctx, map[string]string{"eni": "network-interface"}[prefix], resourceID)
	if err != nil {
		return nil, explain(ctx, err)
	}
	for _, id := range slices.Sorted(maps.Keys(ids)) {
		if ids[id] && strings.HasPrefix(id, prefix+"-") {
			objects = append(objects,
				c.object(objectType, prefix, nil, &id, []types.Tag{{Key: new(resource.TagID), Value: &resourceID}}))
		}
	}
	return objects, nil
}
