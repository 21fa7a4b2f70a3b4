package aws

import (
	"context"
	"slices"
	"strings"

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

// BucketCandidates describes the account's buckets in some regions.
func (c *Client) BucketCandidates(ctx context.Context, accountID string, regions []string) ([]cloud.Candidate, error) {
	var buckets []cloud.Candidate
	// Only a paged request is told each bucket's region.
	for pages := s3.NewListBucketsPaginator(c.s3In(c.sdk.Region), &s3.ListBucketsInput{MaxBuckets: new(pageSize)}); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, explain(ctx, err)
		}
		for _, bucket := range page.Buckets {
			buckets = append(buckets, cloud.Candidate{ID: aws.ToString(bucket.Name), Region: aws.ToString(bucket.BucketRegion)})
		}
	}
	readers, ctx := errgroup.WithContext(ctx)
	readers.SetLimit(bucketsAtOnce)
	for i := range buckets {
		readers.Go(func() error { return c.describeBucket(ctx, accountID, &buckets[i], regions) })
	}
	if err := readers.Wait(); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(buckets, func(bucket cloud.Candidate) bool { return !slices.Contains(regions, bucket.Region) }), nil
}

// BucketCandidate describes one of the account's buckets. It returns nothing unless that is in the client's region.
func (c *Client) BucketCandidate(ctx context.Context, accountID, name string) ([]cloud.Candidate, error) {
	bucket := cloud.Candidate{ID: name}
	if err := c.describeBucket(ctx, accountID, &bucket, []string{c.sdk.Region}); err != nil || bucket.Region != c.sdk.Region {
		return nil, err
	}
	return []cloud.Candidate{bucket}, nil
}

// describeBucket fills in a bucket's region, which stays empty if the bucket is gone, and the rest if that is one of regions.
func (c *Client) describeBucket(ctx context.Context, accountID string, bucket *cloud.Candidate, regions []string) error {
	if bucket.Region == "" {
		reply, err := c.s3In(c.sdk.Region).GetBucketLocation(ctx, &s3.GetBucketLocationInput{Bucket: &bucket.ID, ExpectedBucketOwner: &accountID})
		if hasCode(err, "NoSuchBucket") {
			return nil
		} else if err != nil {
			return explain(ctx, err)
		}
		switch bucket.Region = string(reply.LocationConstraint); bucket.Region {
		case "":
			bucket.Region = "us-east-1"
		case "EU":
			bucket.Region = "eu-west-1"
		}
	}
	if !slices.Contains(regions, bucket.Region) {
		return nil
	}
	bucket.Type, bucket.Blueprint, bucket.Tags = "aws_s3_bucket", resource.BucketBlueprint, map[string]string{}
	if bucket.ID != strings.ToLower(bucket.ID) {
		bucket.Obstacle = "Its name has capital letters, which S3 no longer allows."
		return nil
	}
	reply, err := c.s3In(bucket.Region).GetBucketTagging(ctx, &s3.GetBucketTaggingInput{Bucket: &bucket.ID, ExpectedBucketOwner: &accountID})
	switch {
	case hasCode(err, "NoSuchBucket"):
		bucket.Region = ""
	case hasCode(err, "AccessDenied"):
		bucket.Obstacle = "Rigger's role may not read its tags."
	case err == nil:
		for _, tag := range reply.TagSet {
			bucket.Tags[aws.ToString(tag.Key)] = aws.ToString(tag.Value)
		}
	case !hasCode(err, "NoSuchTagSet"):
		return explain(ctx, err)
	}
	bucket.Inputs = map[string]any{"bucket_name": bucket.ID, "harden": false}
	return nil
}
