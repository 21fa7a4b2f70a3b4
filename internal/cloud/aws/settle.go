package aws

import (
	"context"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
)

const (
	settleTimeout  = 90 * time.Second
	settleInterval = 500 * time.Millisecond
	// steadyCalls is how many calls in a row must pass. While new keys spread through AWS, some of its servers accept
	// them and others do not.
	steadyCalls = 5
)

// settle waits until AWS steadily accepts a new IAM user's keys.
func settle(ctx context.Context, settings config.AWS, region string, keys aws.Credentials) error {
	client := NewClient(settings, region, keys)
	deadline := time.Now().Add(settleTimeout)
	for passed := 1; ; passed++ {
		if err := client.Ping(ctx); err != nil {
			if resource.CodeOf(err) != CodeRejected {
				return err
			}
			if time.Now().After(deadline) {
				return resource.Errorf(cloud.CodeUnusable, "AWS still rejects the keys of a new IAM user after %s.",
					resource.FormatDuration(settleTimeout)).
					WithHint("Retry. If it happens again, "+
						"an administrator should check that %s is enabled for the account.", region)
			}
			passed = 0
		}
		if passed == steadyCalls {
			return nil
		}
		select {
		case <-time.After(settleInterval):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
