package aws

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"golang.org/x/sync/errgroup"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
)

// bucketsAtOnce bounds the calls in flight: S3 tells the tags of one bucket at a time.
const bucketsAtOnce = 8

func (c *Client) s3In(region string) *s3.Client {
	return s3.NewFromConfig(c.sdk, func(o *s3.Options) { o.Region, o.UsePathStyle = region, c.sdk.BaseEndpoint != nil })
}

// bucketList names an account's buckets by region. S3 lists those of all regions at once, so a session asks once.
type bucketList struct {
	once     sync.Once
	byRegion map[string][]string
	err      error
}

// allBuckets describes the buckets in the client's region.
func (c *Client) allBuckets(ctx context.Context) ([]cloud.Fit, error) {
	list := c.buckets
	list.once.Do(func() { list.byRegion, list.err = c.listBuckets(ctx) })
	if list.err != nil {
		return nil, list.err
	}
	return c.bucketFits(ctx, list.byRegion[c.sdk.Region]...)
}

// oneBucket describes a bucket, unless it is in another region.
func (c *Client) oneBucket(ctx context.Context, name string) ([]cloud.Fit, error) {
	region, err := c.regionOfBucket(ctx, name)
	if region != c.sdk.Region {
		return nil, err
	}
	return c.bucketFits(ctx, name)
}

func (c *Client) listBuckets(ctx context.Context) (map[string][]string, error) {
	var names, regions []string
	// Only a paged request is told each bucket's region.
	pages := s3.NewListBucketsPaginator(c.s3In(c.sdk.Region), &s3.ListBucketsInput{MaxBuckets: new(pageSize)})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, explain(ctx, err)
		}
		for _, bucket := range page.Buckets {
			names = append(names, aws.ToString(bucket.Name))
			regions = append(regions, aws.ToString(bucket.BucketRegion))
		}
	}
	readers, ctx := errgroup.WithContext(ctx)
	readers.SetLimit(bucketsAtOnce)
	for i, name := range names {
		readers.Go(func() (err error) {
			if regions[i] == "" {
				regions[i], err = c.regionOfBucket(ctx, name)
			}
			return err
		})
	}
	err := readers.Wait()
	byRegion := map[string][]string{}
	for i, name := range names {
		byRegion[regions[i]] = append(byRegion[regions[i]], name)
	}
	return byRegion, err
}

// regionOfBucket returns "" if the bucket is gone.
func (c *Client) regionOfBucket(ctx context.Context, name string) (string, error) {
	input := &s3.GetBucketLocationInput{Bucket: &name, ExpectedBucketOwner: &c.account}
	reply, err := c.s3In(c.sdk.Region).GetBucketLocation(ctx, input)
	switch {
	case hasCode(err, "NoSuchBucket"):
		return "", nil
	case err != nil:
		return "", explain(ctx, err)
	case reply.LocationConstraint == "EU":
		return "eu-west-1", nil
	}
	return cmp.Or(string(reply.LocationConstraint), "us-east-1"), nil
}

// bucketFits describes some buckets of the client's region, without those that are gone.
func (c *Client) bucketFits(ctx context.Context, names ...string) ([]cloud.Fit, error) {
	fits := make([]cloud.Fit, len(names))
	readers, ctx := errgroup.WithContext(ctx)
	readers.SetLimit(bucketsAtOnce)
	for i, name := range names {
		readers.Go(func() (err error) {
			fits[i], err = c.describeBucket(ctx, name)
			return err
		})
	}
	if err := readers.Wait(); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(fits, func(fit cloud.Fit) bool { return fit.ID == "" }), nil
}

func (c *Client) describeBucket(ctx context.Context, name string) (cloud.Fit, error) {
	fit := cloud.Fit{
		ID: name, Type: "aws_s3_bucket", Blueprint: resource.BucketBlueprint, Tags: map[string]string{},
		Inputs: map[string]any{"bucket_name": name, "harden": false},
	}
	if name != strings.ToLower(name) {
		fit.Obstacle = "Its name has capital letters, which S3 no longer allows."
		return fit, nil
	}
	input := &s3.GetBucketTaggingInput{Bucket: &name, ExpectedBucketOwner: &c.account}
	reply, err := c.s3In(c.sdk.Region).GetBucketTagging(ctx, input)
	switch {
	case hasCode(err, "NoSuchBucket"):
		return cloud.Fit{}, nil
	case hasCode(err, "AccessDenied"):
		fit.Obstacle = "Rigger's role may not read its tags."
	case err == nil:
		for _, tag := range reply.TagSet {
			fit.Tags[aws.ToString(tag.Key)] = aws.ToString(tag.Value)
		}
	case !hasCode(err, "NoSuchTagSet"):
		return fit, explain(ctx, err)
	}
	return fit, nil
}
