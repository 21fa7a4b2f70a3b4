package faultproxy_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	tagging "github.com/aws/aws-sdk-go-v2/service/resourcegroupstaggingapi"
	"github.com/aws/aws-sdk-go-v2/service/resourcegroupstaggingapi/schemas"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go/transport/http/protocol/awsjson"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/sandbox/faultproxy"
	"github.com/rigger/rigger/sandbox/sandboxtest"
)

var createRepo = faultproxy.Route(http.MethodPost, "/orgs/*/repos")

// setUp returns a proxy before an echo server, and the number of calls that reached the server.
func setUp(t *testing.T) (*faultproxy.Proxy, *atomic.Int32) {
	var arrived atomic.Int32
	target := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		arrived.Add(1)
		_, _ = io.Copy(w, r.Body)
	}))
	t.Cleanup(target.Close)
	return sandboxtest.Proxy(t, target.URL), &arrived
}

// post returns the status and body of the reply, or "lost".
func post(ctx context.Context, proxy *faultproxy.Proxy, body string) string {
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, proxy.URL+"/orgs/infra/repos", strings.NewReader(body))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "lost"
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return response.Status[:4] + string(text)
}

func TestAFaultStrikesOnlyMatchingCallsAndOnlyAsOftenAsAsked(t *testing.T) {
	for name, c := range map[string]struct {
		fault   faultproxy.Fault
		reply   string
		arrived int32
	}{
		"drop request": {faultproxy.DropRequest(), "lost", 0},
		"drop reply":   {faultproxy.DropReply(), "lost", 1},
		"delay":        {faultproxy.Delay(time.Millisecond), "200 web-1", 1},
		"answer":       {faultproxy.Answer(http.StatusConflict, nil, "taken"), "409 taken", 0},
		"throttle":     {faultproxy.Throttle(), "429", 0},
	} {
		t.Run(name, func(t *testing.T) {
			proxy, arrived := setUp(t)
			rule := proxy.Inject(createRepo.Mentioning("web-1"), c.fault, 1)
			require.Equal(t, "200 web-2", post(t.Context(), proxy, "web-2"))
			require.Contains(t, post(t.Context(), proxy, "web-1"), c.reply)
			require.Equal(t, "200 web-1", post(t.Context(), proxy, "web-1"))
			require.Equal(t, 2+c.arrived, arrived.Load())
			require.Equal(t, 1, rule.Hits())
			require.Len(t, proxy.Calls(createRepo), 3)
		})
	}
}

func TestAHeldCallGoesOnWhenItsRuleIsRemoved(t *testing.T) {
	for arrivedWhileHeld, fault := range []faultproxy.Fault{faultproxy.HoldRequest(), faultproxy.HoldReply()} {
		proxy, arrived := setUp(t)
		rule := proxy.Inject(faultproxy.Any, fault, faultproxy.Always)
		reply := make(chan string, 1)
		go func() { reply <- post(t.Context(), proxy, "web-1") }()
		<-rule.Hit()
		require.EqualValues(t, arrivedWhileHeld, arrived.Load())
		require.Empty(t, reply)
		rule.Remove()
		require.Equal(t, "200 web-1", <-reply)
	}
}

func TestEachAWSClientUnderstandsItsThrottle(t *testing.T) {
	ctx := t.Context()
	proxy, _ := setUp(t)
	proxy.Inject(faultproxy.Any, faultproxy.Throttle(), faultproxy.Always)
	sdk := aws.Config{
		Region: "us-east-1", BaseEndpoint: &proxy.URL, RetryMaxAttempts: 1,
		Credentials: credentials.NewStaticCredentialsProvider("KEY", "secret", ""),
	}

	_, err := ec2.NewFromConfig(sdk).DescribeInstances(ctx, nil)
	require.ErrorContains(t, err, "api error RequestLimitExceeded")
	_, err = s3.NewFromConfig(sdk).ListBuckets(ctx, nil)
	require.ErrorContains(t, err, "api error SlowDown")
	_, err = sts.NewFromConfig(sdk).GetCallerIdentity(ctx, nil)
	require.ErrorContains(t, err, "api error ThrottlingException")
	_, err = tagging.NewFromConfig(sdk, func(o *tagging.Options) {
		o.Protocol = awsjson.New11(schemas.ResourceGroupsTaggingAPI_20170126)
	}).GetResources(ctx, nil)
	require.ErrorContains(t, err, "api error ThrottlingException")

	calls := proxy.Calls(faultproxy.Action("DescribeInstances", "GetResources"))
	require.Len(t, calls, 2)
	require.Equal(t, "KEY", calls[0].AccessKeyID)
}
