package aws

import (
	"cmp"
	"context"
	"path"
	"regexp"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	tagging "github.com/aws/aws-sdk-go-v2/service/resourcegroupstaggingapi"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/rigger/rigger/internal/resource"
)

// ec2ID also matches a security group that is named with its account.
var ec2ID = regexp.MustCompile(`^([\w-]+/)?[a-z]+(-[a-z]+)?-([0-9a-f]{8}|[0-9a-f]{17})$`)

// isID reports whether text is an ARN or has the form of an id of EC2's.
func isID(text string) bool { return arn.IsARN(text) || ec2ID.MatchString(text) }

// TagsOf returns the tags of the object with an id or an ARN, and of a bucket or a security group by its name. They are
// empty if there is no such object, and nil if AWS cannot or may not be asked.
func (c *Client) TagsOf(ctx context.Context, objectType, value string) (tags map[string]string, err error) {
	name, notARN := arn.Parse(strings.TrimSuffix(value, ":*"))
	switch {
	case objectType == "aws_s3_bucket" || name.Service == "s3" && name.Region == "":
		bucket, _, _ := strings.Cut(cmp.Or(name.Resource, value), "/")
		tags, err = c.bucketTags(ctx, bucket)
	case objectType == "aws_security_group":
		tags, err = c.groupTags(ctx, value)
	case objectType != "" || notARN == nil && name.AccountID != c.account ||
		strings.ContainsAny(name.Region+name.Resource, "*?$"):
	case ec2ID.MatchString(value) || name.Service == "ec2":
		tags, err = c.In(cmp.Or(name.Region, c.sdk.Region)).ec2Tags(ctx, path.Base(value))
	case name.Region != "":
		tags, err = c.In(name.Region).listedTags(ctx, name.String())
	}
	switch {
	case err == nil:
		return tags, nil
	case hasCode(err, "NoSuchBucket") || hasCode(err, "NoSuchTagSet"):
		return map[string]string{}, nil
	}
	if err = explain(ctx, err); resource.IsFinal(err) {
		return nil, nil
	}
	return nil, err
}

func (c *Client) ec2Tags(ctx context.Context, id string) (map[string]string, error) {
	tags := map[string]string{}
	input := &ec2.DescribeTagsInput{
		Filters: []types.Filter{filter("resource-id", id), filter("key", resource.TagID, resource.TagOwner)},
	}
	for pages := ec2.NewDescribeTagsPaginator(c.ec2, input); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		for _, tag := range page.Tags {
			tags[aws.ToString(tag.Key)] = aws.ToString(tag.Value)
		}
	}
	return tags, nil
}

func (c *Client) groupTags(ctx context.Context, name string) (map[string]string, error) {
	reply, err := c.ec2.DescribeSecurityGroups(ctx,
		&ec2.DescribeSecurityGroupsInput{Filters: []types.Filter{filter("group-name", name)}})
	if err != nil || len(reply.SecurityGroups) == 0 {
		return map[string]string{}, err
	}
	return c.ec2Tags(ctx, aws.ToString(reply.SecurityGroups[0].GroupId))
}

// bucketTags fails for a bucket in another region, which S3 answers with a redirect.
func (c *Client) bucketTags(ctx context.Context, bucket string) (map[string]string, error) {
	reply, err := c.s3In(c.sdk.Region).GetBucketTagging(ctx, &s3.GetBucketTaggingInput{Bucket: &bucket})
	if hasCode(err, "PermanentRedirect") {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	tags := map[string]string{}
	for _, tag := range reply.TagSet {
		tags[aws.ToString(tag.Key)] = aws.ToString(tag.Value)
	}
	return tags, nil
}

// listedTags returns nil for an object that the tagging API does not list, as it lags and lacks some services.
func (c *Client) listedTags(ctx context.Context, name string) (map[string]string, error) {
	found, err := c.list(ctx, &tagging.GetResourcesInput{ResourceARNList: []string{name}})
	for _, object := range found {
		if object.ARN == name {
			return object.Tags, nil
		}
	}
	return nil, err
}
