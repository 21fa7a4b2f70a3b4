package aws

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	tagging "github.com/aws/aws-sdk-go-v2/service/resourcegroupstaggingapi"
	"github.com/aws/aws-sdk-go-v2/service/resourcegroupstaggingapi/schemas"
	taggingtypes "github.com/aws/aws-sdk-go-v2/service/resourcegroupstaggingapi/types"
	"github.com/aws/smithy-go/transport/http/protocol/awsjson"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
)

// backups matches the ARNs of snapshots, images, backups and AWS Backup's recovery points, in any service.
var backups = regexp.MustCompile(
	`^arn:[^:]*:[^:]*:[^:]*:[^:]*:((cluster-)?(snapshot|auto-backup)|serverlesscachesnapshot|image|backup|recovery-point|table/[^/]+/backup)[/:]`,
)

// listed returns an object as any listing shows it.
func listed(name string, tags map[string]string) cloud.Object {
	all := map[string]any{}
	for key, value := range tags {
		all[key] = value
	}
	object := cloud.Object{
		ARN: name, Tags: tags, Backup: backups.MatchString(name),
		Attributes: map[string]any{"id": "", "arn": name, "tags_all": all, resource.PowerPath: ""},
		// A log group's ARN has two spellings. Outside EC2 ids are names, which objects of different types can share.
		Spellings: []string{strings.TrimSuffix(name, ":*")},
	}
	if parsed, err := arn.Parse(name); err == nil && parsed.Service == "ec2" {
		_, id, _ := strings.Cut(parsed.Resource, "/")
		object.Unique, object.Spellings = id != "", append(object.Spellings, id)
	}
	return object
}

// Find returns, in order of ARN, the live objects in the region whose rigger:id is resourceID or, if that is empty,
// all that have the tag. Disks and network interfaces that belong to an instance are left out. Only EC2 is asked
// whether its objects live: those of other services stay listed for a while after their deletion.
func (c *Client) Find(ctx context.Context, resourceID string) ([]cloud.Object, error) {
	var objects []cloud.Object
	// The tagging API lags behind EC2, so EC2 itself is asked for what a duplicate or a leak would cost most.
	for _, list := range []func(context.Context, string) ([]cloud.Object, error){c.instances, c.securityGroups, c.others} {
		found, err := list(ctx, resourceID)
		if err != nil {
			return nil, explain(ctx, err)
		}
		objects = append(objects, found...)
	}
	// EC2's filters read * and ? as wildcards.
	objects = slices.DeleteFunc(objects, func(o cloud.Object) bool {
		id, tagged := o.Tags[resource.TagID]
		return !tagged || resourceID != "" && id != resourceID
	})
	slices.SortFunc(objects, func(a, b cloud.Object) int { return cmp.Compare(a.ARN, b.ARN) })
	return slices.CompactFunc(objects, func(a, b cloud.Object) bool { return a.ARN == b.ARN }), nil
}

// others lists what is neither an instance nor a security group.
func (c *Client) others(ctx context.Context, resourceID string) ([]cloud.Object, error) {
	tagged, err := c.listByTag(ctx, resourceID)
	if err != nil {
		return nil, err
	}
	var objects []cloud.Object
	live := map[string]map[string]bool{"instance": {}, "security-group": {}}
	for _, object := range tagged {
		if name, err := arn.Parse(object.ARN); err == nil && name.Service == "ec2" {
			kind, id, _ := strings.Cut(name.Resource, "/")
			if live[kind] == nil {
				live[kind], err = c.liveIDs(ctx, kind, resourceID)
				if err != nil {
					return nil, err
				}
			}
			if !live[kind][id] {
				continue
			}
		}
		objects = append(objects, object)
	}
	return objects, nil
}

func (c *Client) listByTag(ctx context.Context, resourceID string) ([]cloud.Object, error) {
	filter := taggingtypes.TagFilter{Key: aws.String(resource.TagID)}
	if resourceID != "" {
		filter.Values = []string{resourceID}
	}
	return c.list(ctx,
		&tagging.GetResourcesInput{TagFilters: []taggingtypes.TagFilter{filter}, ResourcesPerPage: aws.Int32(100)})
}

func (c *Client) list(ctx context.Context, input *tagging.GetResourcesInput) ([]cloud.Object, error) {
	client := tagging.NewFromConfig(c.sdk, func(o *tagging.Options) {
		// The SDK prefers CBOR, which AWS accepts beside JSON and which stand-ins for AWS lack.
		o.Protocol = awsjson.New11(schemas.ResourceGroupsTaggingAPI_20170126)
	})
	var objects []cloud.Object
	for pages := tagging.NewGetResourcesPaginator(client, input); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		for _, mapping := range page.ResourceTagMappingList {
			tags := map[string]string{}
			for _, tag := range mapping.Tags {
				tags[aws.ToString(tag.Key)] = aws.ToString(tag.Value)
			}
			objects = append(objects, listed(aws.ToString(mapping.ResourceARN), tags))
		}
	}
	return objects, nil
}
