package aws

import (
	"context"
	"slices"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
)

// Scan describes the instances and the buckets in some regions. S3 lists the buckets of all regions at once.
func (c *Client) Scan(ctx context.Context, regions []string, found func(string, []cloud.Candidate, error)) error {
	buckets, err := c.BucketCandidates(ctx, c.account, regions)
	if err != nil {
		return err
	}
	for _, region := range regions {
		instances, err := c.In(region).InstanceCandidates(ctx)
		here := slices.DeleteFunc(slices.Clone(buckets), func(bucket cloud.Candidate) bool { return bucket.Region != region })
		found(region, slices.Concat(instances, here), err)
	}
	return nil
}

// Inspect describes a bucket or an instance.
func (c *Client) Inspect(ctx context.Context, blueprint, id string) (_ *cloud.Candidate, err error) {
	var found []cloud.Candidate
	if blueprint == resource.BucketBlueprint {
		found, err = c.BucketCandidate(ctx, c.account, id)
	} else if found, err = c.InstanceCandidates(ctx, id); len(found) > 0 {
		found[0].Protected, err = c.TerminationProtected(ctx, id)
	}
	if err != nil || len(found) == 0 {
		return nil, err
	}
	return &found[0], nil
}
