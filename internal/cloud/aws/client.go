// Package aws is the cloud.Cloud of Amazon Web Services. It asks AWS directly for what Terraform cannot tell or is slow
// to do, and knows what AWS refuses.
package aws

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/config"
)

const (
	callTimeout = time.Minute
	maxBackoff  = 5 * time.Second
)

// Client calls one region with one role's credentials.
type Client struct {
	sdk aws.Config
	ec2 *ec2.Client
	// buckets is shared with the clients that In makes.
	buckets *bucketList
	// Only Connect sets these.
	keeper  *cloud.Keeper
	account string
	// writer connects with the role that applies.
	writer func(context.Context) (cloud.Session, error)
}

// NewClient returns a client that uses nothing but its arguments: no variable, profile or instance role.
func NewClient(settings config.AWS, region string, keys aws.Credentials) *Client {
	return newClient(settings, region, credentials.StaticCredentialsProvider{Value: keys})
}

func newClient(settings config.AWS, region string, keys aws.CredentialsProvider) *Client {
	transport := &http.Transport{IdleConnTimeout: 10 * time.Second}
	if settings.HTTPProxy != "" {
		transport.Proxy = func(*http.Request) (*url.URL, error) { return url.Parse(settings.HTTPProxy) }
	}
	sdk := aws.Config{
		Region:      region,
		Credentials: keys,
		HTTPClient: &http.Client{
			Transport: transport, Timeout: callTimeout,
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		Retryer: func() aws.Retryer {
			return retry.NewStandard(func(o *retry.StandardOptions) {
				o.MaxAttempts, o.MaxBackoff, o.RateLimiter = settings.MaxRetries+1, maxBackoff, ratelimit.None
			})
		},
	}
	if settings.Endpoint != "" {
		sdk.BaseEndpoint = &settings.Endpoint
	}
	return &Client{sdk: sdk, ec2: ec2.NewFromConfig(sdk), buckets: new(bucketList)}
}

// Ping reports whether AWS accepts the credentials. It needs no permission.
func (c *Client) Ping(ctx context.Context) error {
	client := sts.NewFromConfig(c.sdk)
	_, err := client.GetCallerIdentity(ctx, nil)
	return explain(ctx, err)
}

// In returns a client for another region, with the same credentials.
func (c *Client) In(region string) *Client {
	other := *c
	other.sdk = c.sdk.Copy()
	other.sdk.Region = region
	other.ec2 = ec2.NewFromConfig(other.sdk)
	return &other
}

// EnabledRegions leaves out the regions that the account has not opted in to.
func (c *Client) EnabledRegions(ctx context.Context) (regions []string, err error) {
	reply, err := c.ec2.DescribeRegions(ctx, nil)
	if err != nil {
		return nil, explain(ctx, err)
	}
	for _, region := range reply.Regions {
		regions = append(regions, aws.ToString(region.RegionName))
	}
	return regions, nil
}

// Account returns the id of the account that the credentials belong to. It needs no permission.
func (c *Client) Account(ctx context.Context) (string, error) {
	identity, err := sts.NewFromConfig(c.sdk).GetCallerIdentity(ctx, nil)
	if err != nil {
		return "", explain(ctx, err)
	}
	return aws.ToString(identity.Account), nil
}
