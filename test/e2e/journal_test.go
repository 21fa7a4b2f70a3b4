package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/sandbox/faultproxy"
)

// quickTakeover spares a test the wait for a dead worker's lease, which would have to be long on a busy machine.
func (s *stack) quickTakeover() {
	s.worker.Kill()
	_, err := s.db.Exec(s.t.Context(), `UPDATE runs SET free_at = now()`)
	require.NoError(s.t, err)
	s.worker = s.startWorker()
}

func nth(n int, match faultproxy.Matcher) faultproxy.Matcher {
	return func(call faultproxy.Call) bool {
		if match(call) {
			n--
			return n == 0
		}
		return false
	}
}

func bucketCalls(setting string) faultproxy.Matcher {
	return func(call faultproxy.Call) bool {
		return call.Service == "s3" && call.Method == http.MethodPut && call.Query.Has(setting) == (setting != "") && (setting != "" || len(call.Query) == 0)
	}
}

// twentyCalls holds the call that makes each of the module's objects in AWS, and how many it has of that kind.
var twentyCalls = map[string]struct {
	match faultproxy.Matcher
	count int
}{
	"key": {faultproxy.Action("ImportKeyPair"), 1}, "bucket": {bucketCalls(""), 2}, "versioning": {bucketCalls("versioning"), 1},
	"vpc": {faultproxy.Action("CreateVpc"), 1}, "subnet": {faultproxy.Action("CreateSubnet"), 3},
	"gateway": {faultproxy.Action("CreateInternetGateway"), 1}, "table": {faultproxy.Action("CreateRouteTable"), 1},
	"route": {faultproxy.Action("CreateRoute"), 1}, "association": {faultproxy.Action("AssociateRouteTable"), 2},
	"group": {faultproxy.Action("CreateSecurityGroup"), 1}, "rule": {faultproxy.Action("AuthorizeSecurityGroupIngress"), 2},
}

// The worker dies when AWS has made an object and nobody has heard of it. It is the last of its kind, so that recovery
// has to tell it from the others.
func TestAModuleOfTwentyIsKilledAtEachKindOfCreate(t *testing.T) {
	t.Parallel()
	for kind, calls := range twentyCalls {
		t.Run(kind, func(t *testing.T) {
			s := newStack(t)
			held := s.aws.Inject(nth(calls.count, calls.match), faultproxy.HoldReply(), 1)
			run := s.startTwenty("twenty-" + kind)
			struck(t, held)
			s.quickTakeover()
			s.requireTwentyOnce(run)
		})
	}
	// The other four call no cloud. They are the first to be made, so the worker dies as the journal gets a result.
	for _, n := range []int{1, 4} {
		t.Run(fmt.Sprint("local", n), func(t *testing.T) {
			s := newStack(t)
			_, err := s.db.Exec(t.Context(), fmt.Sprintf(`
				CREATE SEQUENCE named;
				CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS $$
				BEGIN IF nextval('named') = %d THEN PERFORM pg_sleep(4); RETURN NULL; END IF; RETURN NEW; END $$;
				CREATE TRIGGER stall BEFORE UPDATE ON creates FOR EACH ROW WHEN (NEW.address ~ '^(random|tls)_') EXECUTE FUNCTION stall()`, n))
			require.NoError(t, err)
			run := s.startTwenty(fmt.Sprint("twenty-local", n))
			require.EventuallyWithT(t, func(c *assert.CollectT) {
				var named int
				require.NoError(c, s.db.QueryRow(t.Context(), `SELECT CASE WHEN is_called THEN last_value ELSE 0 END FROM named`).Scan(&named))
				require.GreaterOrEqual(c, named, n)
			}, patience, 20*time.Millisecond)
			s.quickTakeover()
			s.requireTwentyOnce(run)
		})
	}
}

func (s *stack) startTwenty(name string) *client.Run {
	s.publish(testdata(s.t, "twenty"))
	return s.submit(s.a, from("twenty", name, nil))
}

func (s *stack) requireTwentyOnce(run *client.Run) {
	t := s.t
	require.Equal(t, 2, s.await(run, client.RunSucceeded).Attempt)
	require.True(t, s.do(action(run.ResourceName, client.Apply)).Plan.Empty())
	ofTheResource := func() (objects []string) {
		tags, err := cloud().DescribeTags(t.Context(), &ec2.DescribeTagsInput{Filters: []types.Filter{{Name: new("value"), Values: []string{run.ResourceID}}}})
		require.NoError(t, err)
		for _, tag := range tags.Tags {
			if alive(t, *tag.ResourceId) {
				objects = append(objects, *tag.ResourceId)
			}
		}
		listed, err := buckets().ListBuckets(t.Context(), &s3.ListBucketsInput{})
		require.NoError(t, err)
		for _, bucket := range listed.Buckets {
			if strings.HasPrefix(*bucket.Name, run.ResourceName+"-") {
				objects = append(objects, *bucket.Name)
			}
		}
		return objects
	}
	require.Len(t, ofTheResource(), 10, "a key, a VPC, three subnets, a gateway, a table, a group and two buckets")
	s.do(action(run.ResourceName, client.Destroy))
	require.Empty(t, ofTheResource())
}

// alive asks EC2 for an object by its id, since moto keeps the tags of some that are gone.
func alive(t *testing.T, id string) bool {
	ctx, ids, api := t.Context(), []string{id}, cloud()
	var err error
	switch prefix, _, _ := strings.Cut(id, "-"); prefix {
	case "vpc":
		_, err = api.DescribeVpcs(ctx, &ec2.DescribeVpcsInput{VpcIds: ids})
	case "subnet":
		_, err = api.DescribeSubnets(ctx, &ec2.DescribeSubnetsInput{SubnetIds: ids})
	case "igw":
		_, err = api.DescribeInternetGateways(ctx, &ec2.DescribeInternetGatewaysInput{InternetGatewayIds: ids})
	case "rtb":
		_, err = api.DescribeRouteTables(ctx, &ec2.DescribeRouteTablesInput{RouteTableIds: ids})
	case "sg":
		_, err = api.DescribeSecurityGroups(ctx, &ec2.DescribeSecurityGroupsInput{GroupIds: ids})
	case "key":
		pairs, err := api.DescribeKeyPairs(ctx, &ec2.DescribeKeyPairsInput{})
		require.NoError(t, err)
		return slices.ContainsFunc(pairs.KeyPairs, func(pair types.KeyPairInfo) bool { return *pair.KeyPairId == id })
	}
	return err == nil
}

func TestWhatCannotBeKnownStopsForAPerson(t *testing.T) {
	s := newStack(t, func(c *config.Config) { c.Worker.Settle = 0 })
	s.publish(folder(t, "blueprint.yaml", "name: alerts", "module/main.tf", `
		variable "name" {}
		resource "aws_sns_topic" "this" { name = var.name }
		resource "aws_sns_topic_subscription" "this" {
		  topic_arn = aws_sns_topic.this.arn
		  protocol  = "sqs"
		  endpoint  = "arn:aws:sqs:us-east-1:123456789012:pager"
		}`))
	held := s.aws.Inject(faultproxy.Action("Subscribe"), faultproxy.HoldReply(), 1)
	run := s.submit(s.a, from("alerts", "unsure", nil))
	struck(t, held)
	s.quickTakeover()

	failed := s.await(run, client.RunFailed)
	require.Equal(t, "recovery_unsure", failed.Error.Code)
	require.Regexp(t, `aws_sns_topic_subscription.this \(endpoint = "arn:aws:sqs:us-east-1:123456789012:pager".*topic_arn = ".*:unsure"`, failed.Error.Message)
	require.Equal(t, "recovery_unsure", s.await(s.submit(s.a, action("unsure", client.Destroy)), client.RunFailed).Error.Code)
	require.Len(t, s.aws.Calls(faultproxy.Action("Subscribe")), 1)

	_, err := s.b.Forget(t.Context(), "unsure", "aws_sns_topic_subscription.this")
	refused(t, err, http.StatusForbidden, client.CodeForbidden)
	_, stderr, code := s.cli(s.a, "state", "forget", "unsure", "aws_sns_topic_subscription.this", "--yes")
	require.Zero(t, code, stderr)
	s.do(action("unsure", client.Destroy))
	require.Len(t, s.aws.Calls(faultproxy.Action("DeleteTopic")), 1)
}

func TestAnUnreadableObjectIsForgotten(t *testing.T) {
	s := newStack(t)
	s.publish(folder(t, "blueprint.yaml", "name: topics", "module/main.tf", `
		variable "name" {}
		resource "aws_sns_topic" "this" {
		  for_each = toset(["kept", "broken"])
		  name     = "${var.name}-${each.key}"
		}`))
	s.do(from("topics", "unreadable", nil))
	s.aws.Inject(faultproxy.Action("GetTopicAttributes").Mentioning("broken"), faultproxy.AWSError(http.StatusForbidden, "AuthorizationError", "not allowed"), faultproxy.Always)
	s.await(s.submit(s.a, action("unreadable", client.Destroy)), client.RunFailed)

	_, err := s.a.Forget(t.Context(), "unreadable", `aws_sns_topic.this["borken"]`)
	require.Contains(t, refused(t, err, http.StatusNotFound, client.CodeNotFound).Hint, `["broken"]`)
	forgotten, err := s.a.Forget(t.Context(), "unreadable", ` aws_sns_topic.this["broken"] `)
	require.NoError(t, err)
	require.Len(t, forgotten.Addresses, 1)
	destroyed := s.do(action("unreadable", client.Destroy))
	require.Regexp(t, "These were forgotten, so they are still in AWS: .*unreadable-broken", s.log(destroyed))
	require.Len(t, s.aws.Calls(faultproxy.Action("DeleteTopic")), 1)
}

func TestAForgottenInstanceIsNeitherStoppedNorStarted(t *testing.T) {
	s := sharedStack(t)
	created := s.do(instance("let-go"))
	_, err := s.admin.Forget(t.Context(), "let-go", "aws_instance.this")
	require.NoError(t, err)
	for _, power := range []client.Action{client.Stop, client.Start} {
		failed := s.await(s.submit(s.a, action("let-go", power)), client.RunFailed)
		require.Equal(t, "instance_missing", failed.Error.Code)
	}
	onlyInstance(t, created.ResourceID, "running")
}
