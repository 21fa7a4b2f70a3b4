package aws

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/rigger/rigger/internal/resource"
)

// Untag takes Rigger's tags off every EC2 object that carries a resource's id. It can be repeated.
func (c *Client) Untag(ctx context.Context, resourceID string) error {
	var ids []string
	input := &ec2.DescribeTagsInput{
		Filters: []types.Filter{filter("key", resource.TagID), filter("value", resourceID)}, MaxResults: new(pageSize),
	}
	for pages := ec2.NewDescribeTagsPaginator(c.ec2, input); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return explain(ctx, err)
		}
		for _, tag := range page.Tags {
			ids = append(ids, aws.ToString(tag.ResourceId))
		}
	}
	for batch := range slices.Chunk(ids, int(pageSize)) {
		_, err := c.ec2.DeleteTags(ctx, &ec2.DeleteTagsInput{
			Resources: batch,
			Tags:      []types.Tag{{Key: aws.String(resource.TagID)}, {Key: aws.String(resource.TagOwner)}},
		})
		if err != nil {
			return explain(ctx, err)
		}
	}
	return nil
}
