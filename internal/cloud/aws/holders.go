package aws

import (
	"context"
	"crypto/rand"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

// Content is something in a bucket.
type Content struct {
	Key string
	// Past marks an earlier version or a delete marker, which a plain listing does not show.
	Past bool
}

// FirstContent returns something that a bucket holds under any key but the excepted ones, or nil.
func (c *Client) FirstContent(ctx context.Context, bucket string, except []string) (*Content, error) {
	input := &s3.ListObjectVersionsInput{Bucket: &bucket, MaxKeys: new(min(int32(len(except))+1, pageSize))}
	for pages := s3.NewListObjectVersionsPaginator(c.s3In(c.sdk.Region), input); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, explain(ctx, err)
		}
		var contents []Content
		for _, version := range page.Versions {
			contents = append(contents, Content{aws.ToString(version.Key), !aws.ToBool(version.IsLatest)})
		}
		for _, marker := range page.DeleteMarkers {
			contents = append(contents, Content{aws.ToString(marker.Key), true})
		}
		for _, content := range contents {
			if !slices.Contains(except, content.Key) {
				return &content, nil
			}
		}
	}
	return nil, nil
}

// MayEmpty reports whether the credentials may delete versions in a bucket. S3 has no dry run, so it deletes a version
// of a key that nobody has, which succeeds and leaves no marker. That key begins with near, as a policy may go by
// prefix.
func (c *Client) MayEmpty(ctx context.Context, bucket, near string) (bool, error) {
	key := near + ".rigger-probe-" + rand.Text()
	_, err := c.s3In(c.sdk.Region).DeleteObject(ctx,
		&s3.DeleteObjectInput{Bucket: &bucket, Key: &key, VersionId: new("null")})
	if hasCode(err, "AccessDenied") {
		return false, nil
	}
	return err == nil, explain(ctx, err)
}

// Member is a network interface that has a security group.
type Member struct {
	// Instance is empty unless the interface is attached to one.
	Interface, Instance string
}

// GroupMembers lists the interfaces that have a security group. It leaves out those that a service of AWS has let go
// of, since they disappear by themselves.
func (c *Client) GroupMembers(ctx context.Context, groupID string) (members []Member, _ error) {
	input := &ec2.DescribeNetworkInterfacesInput{
		Filters: []types.Filter{filter("group-id", groupID)}, MaxResults: new(pageSize),
	}
	for pages := ec2.NewDescribeNetworkInterfacesPaginator(c.ec2, input); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, explain(ctx, err)
		}
		for _, nic := range page.NetworkInterfaces {
			member := Member{Interface: aws.ToString(nic.NetworkInterfaceId)}
			if nic.Attachment != nil {
				member.Instance = aws.ToString(nic.Attachment.InstanceId)
			} else if aws.ToBool(nic.RequesterManaged) || nic.InterfaceType == types.NetworkInterfaceTypeLambda {
				continue
			}
			members = append(members, member)
		}
	}
	return members, nil
}

// GroupsNaming lists the security groups that have a rule which names a group, itself included.
func (c *Client) GroupsNaming(ctx context.Context, groupID string) (ids []string, _ error) {
	for _, name := range []string{"ip-permission.group-id", "egress.ip-permission.group-id"} {
		input := &ec2.DescribeSecurityGroupsInput{
			Filters: []types.Filter{filter(name, groupID)}, MaxResults: new(pageSize),
		}
		for pages := ec2.NewDescribeSecurityGroupsPaginator(c.ec2, input); pages.HasMorePages(); {
			page, err := pages.NextPage(ctx)
			if err != nil {
				return nil, explain(ctx, err)
			}
			for _, group := range page.SecurityGroups {
				ids = append(ids, aws.ToString(group.GroupId))
			}
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids), nil
}
