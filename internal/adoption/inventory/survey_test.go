package inventory_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"
	"pgregory.net/rapid"

	"github.com/rigger/rigger/internal/adoption/inventory"
	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/cloud/aws"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	_ "github.com/rigger/rigger/internal/seeded"
)

// schemas has each type's arguments, with a ! after those required. A type without a region is global.
var schemas = map[string]string{
	"aws_vpc":                        "region",
	"aws_subnet":                     "region vpc_id!",
	"aws_security_group":             "region vpc_id name",
	"aws_route_table":                "region vpc_id!",
	"aws_route":                      "region route_table_id! gateway_id",
	"aws_instance":                   "region subnet_id",
	"aws_iam_role":                   "name tags",
	"aws_iam_policy":                 "name",
	"aws_iam_role_policy_attachment": "role! policy_arn!",
	"aws_s3_bucket":                  "region bucket",
	"aws_s3_bucket_policy":           "region bucket!",
	"aws_s3_bucket_versioning":       "region bucket!",
	"aws_s3_object":                  "region bucket!",
	"aws_sns_topic":                  "region name",
	"aws_db_instance":                "region identifier",
}

var unlistable = []string{"aws_sns_topic", "aws_s3_bucket_policy", "aws_s3_bucket_versioning"}

// region answers for the provider and the cloud, from a list of objects. The conventions are those of AWS.
type region struct {
	cloud.Reader
	cloud.Surveyor
	objects    map[string][]map[string]any
	tagged     []cloud.Object
	exclusions []cloud.Exclusion
	// failing has, by type, the error of every call. held has the ids that a resource has.
	failing map[string]error
	held    []string

	mu     sync.Mutex
	listed []string
}

// with adds an object, whose other values are given as NAME=VALUE.
func (r *region) with(objectType, id string, pairs ...string) *region {
	values := map[string]any{"id": id}
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		values[name] = value
	}
	if r.objects == nil {
		r.objects = map[string][]map[string]any{}
	}
	r.objects[objectType] = append(r.objects[objectType], values)
	return r
}

func (r *region) Types() []string { return slices.Sorted(maps.Keys(schemas)) }

func (r *region) Schema(objectType string) (fields cloud.Fields) {
	for argument := range strings.FieldsSeq(schemas[objectType]) {
		name, required := strings.CutSuffix(argument, "!")
		fields = append(fields, &cloud.Field{Name: name, Type: cty.String, Required: required, Optional: !required})
	}
	return fields
}

func (r *region) ListArguments(objectType string) ([]string, bool) {
	if objectType == "aws_route" {
		return []string{"route_table_id"}, true
	}
	return nil, schemas[objectType] != "" && !slices.Contains(unlistable, objectType)
}

// List leaves the tags out, as some of the provider's listings do.
func (r *region) List(_ context.Context, objectType string, arguments map[string]any) (found []map[string]any, _ error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.listed = append(r.listed, objectType)
	if err := r.failing[objectType]; err != nil {
		return nil, err
	}
	for _, values := range r.objects[objectType] {
		if len(arguments) == 0 || values["route_table_id"] == arguments["route_table_id"] {
			values = maps.Clone(values)
			delete(values, "tags")
			found = append(found, values)
		}
	}
	return found, nil
}

// Import answers any id with the region's database, as the provider does if there is just one.
func (r *region) Import(_ context.Context, objectType, id string) (*cloud.Imported, error) {
	if err := r.failing[objectType]; err != nil {
		return nil, err
	}
	for _, values := range r.objects[objectType] {
		if values["id"] == id || objectType == "aws_db_instance" {
			return &cloud.Imported{Values: values}, nil
		}
	}
	return nil, nil
}

func (r *region) Tagged(context.Context) ([]cloud.Object, error) {
	return r.tagged, r.failing["tagged"]
}

func (r *region) Exclusions(context.Context) ([]cloud.Exclusion, error) {
	return r.exclusions, r.failing["exclusions"]
}

func (r *region) claim(_ context.Context, objects []*inventory.Object) error {
	for _, object := range objects {
		if slices.Contains(r.held, object.ID) {
			object.Exclusion, object.Managed = &cloud.Exclusion{Reason: "It is held."}, true
		}
	}
	return r.failing["claim"]
}

func (r *region) begin(ctx context.Context) (*inventory.Survey, error) {
	dialect := aws.New(config.AWS{}, nil).Dialect()
	survey := &inventory.Survey{
		Reader: r, Vendor: dialect.Vendor, Conventions: dialect.Conventions, Claim: r.claim,
		ImportID: func(string, map[string]any) string { return "" },
	}
	return survey, survey.Begin(ctx, r)
}

func (r *region) survey(t *testing.T) *inventory.Survey {
	survey, err := r.begin(t.Context())
	require.NoError(t, err)
	return survey
}

func (r *region) all(t *testing.T, types ...string) []*inventory.Object {
	found, err := r.survey(t).All(t.Context(), types)
	require.NoError(t, err)
	return found
}

// outline spells what a person would see, as ID, or ID<WHOLE for a part, and then any reason.
func outline(objects []*inventory.Object) (lines []string) {
	for _, object := range objects {
		line := object.ID
		if whole := object.Whole(); whole != object {
			line += "<" + whole.ID
		}
		if object.Exclusion != nil {
			line += ": " + object.Exclusion.Reason
		}
		if !object.Hidden() {
			lines = append(lines, line)
		}
	}
	return lines
}

func network() *region {
	return new(region).with("aws_vpc", "vpc-1").
		with("aws_subnet", "subnet-1", "vpc_id=vpc-1").
		with("aws_security_group", "sg-1", "vpc_id=vpc-1", "name=web").
		with("aws_route_table", "rtb-1", "vpc_id=vpc-1").
		with("aws_route", "r-local", "route_table_id=rtb-1", "gateway_id=local").
		with("aws_route", "r-out", "route_table_id=rtb-1", "gateway_id=igw-1").
		with("aws_instance", "i-1", "subnet_id=subnet-1")
}

func TestAnObjectBringsItsPartsAndTheirs(t *testing.T) {
	r := network().with("aws_vpc", "vpc-2").with("aws_subnet", "subnet-2", "vpc_id=vpc-2")
	found, err := r.survey(t).One(t.Context(), "aws_vpc", "vpc-1")
	require.NoError(t, err)
	require.Equal(t, []string{"vpc-1", "rtb-1<vpc-1", "r-out<vpc-1", "sg-1<vpc-1", "subnet-1<vpc-1"}, outline(found))
}

func TestOnlyTheTypesAskedForAndTheirPartsAreListed(t *testing.T) {
	r := network()
	require.Equal(t, []string{"rtb-1", "r-out<rtb-1"}, outline(r.all(t, "aws_route_table")))
	require.Equal(t, []string{"aws_route_table", "aws_route"}, r.listed)
}

func TestATypeThatNeedsItsParentIsFoundThroughIt(t *testing.T) {
	require.Equal(t, []string{"r-out<rtb-1"}, outline(network().all(t, "aws_route")))
}

func TestAllTypesLeavesOutWhatIsData(t *testing.T) {
	r := new(region).with("aws_s3_bucket", "logs").with("aws_s3_object", "logs/today", "bucket=logs")
	require.Equal(t, []string{"logs"}, outline(r.all(t, resource.AllTypes)))
	require.NotContains(t, r.listed, "aws_s3_object")
}

func TestASettingComesAlongUnlessItRepeatsTheDefault(t *testing.T) {
	r := new(region).with("aws_s3_bucket", "logs").
		with("aws_s3_bucket_policy", "logs", "bucket=logs").
		with("aws_s3_bucket_versioning", "logs", "bucket=logs")
	r.objects["aws_s3_bucket_versioning"][0]["versioning_configuration"] = []any{map[string]any{"status": "Disabled"}}
	shown := slices.DeleteFunc(r.all(t, "aws_s3_bucket"), (*inventory.Object).Hidden)
	require.Len(t, shown, 2)
	require.Equal(t, "aws_s3_bucket_policy", shown[1].Type)
}

func TestAnAttachmentGoesWithItsRoleAndNotItsPolicy(t *testing.T) {
	r := new(region).with("aws_iam_role", "shop", "name=shop").
		with("aws_iam_policy", "read", "arn=arn:read").
		with("aws_iam_role_policy_attachment", "both", "role=shop", "policy_arn=arn:read")
	found := r.all(t, "aws_iam_role", "aws_iam_policy")
	require.Equal(t, []string{"read", "shop", "both<shop"}, outline(found))
	require.True(t, found[1].Global)
}

func TestWhatIsOnlyContainedInAnExcludedObjectIsFree(t *testing.T) {
	r := network()
	r.exclusions = []cloud.Exclusion{
		{Type: "aws_vpc", ID: "vpc-1", Reason: "It is the default."},
		{Type: "aws_network_acl", ID: "sg-1", Reason: "This concerns another type."},
	}
	require.Equal(t, []string{"vpc-1: It is the default.", "rtb-1", "r-out<rtb-1", "sg-1", "subnet-1"}, outline(r.all(t, "aws_vpc")))
}

func TestThePartsOfAnExcludedObjectStayWithItUnlessTheyAreFree(t *testing.T) {
	r := network()
	r.exclusions = []cloud.Exclusion{{Type: "route_table", ID: "rtb-1", Reason: "It is the main one."}}
	require.Equal(t, []string{"rtb-1: It is the main one."}, outline(r.all(t, "aws_route_table")))
	r.exclusions[0].PartsFree = true
	require.Equal(t, []string{"rtb-1: It is the main one.", "r-out"}, outline(r.all(t, "aws_route_table")))
}

func TestAnExclusionListsWhatTheProviderPassesOver(t *testing.T) {
	r := &region{exclusions: []cloud.Exclusion{{Type: "aws_vpc", ID: "vpc-0", Reason: "It is the default."}}}
	require.Equal(t, []string{"vpc-0: It is the default."}, outline(r.all(t, "aws_vpc")))
}

func TestAPartAskedForAloneIsStillItsHoldersOwn(t *testing.T) {
	r := network()
	r.held = []string{"rtb-1"}
	found, err := r.survey(t).One(t.Context(), "aws_route", "r-out")
	require.NoError(t, err)
	require.Equal(t, []string{"r-out: It is part of rtb-1. It is held."}, outline(found))
	require.True(t, found[0].Managed)
}

func TestAPartIsNotOfferedWithoutKnowingWhoHoldsItsParent(t *testing.T) {
	unanswered := errors.New("the database is away")
	survey := network().survey(t)
	survey.Claim = func(_ context.Context, objects []*inventory.Object) error {
		if slices.ContainsFunc(objects, func(object *inventory.Object) bool { return object.ID == "rtb-1" }) {
			return unanswered
		}
		return nil
	}
	found, err := survey.One(t.Context(), "aws_route", "r-out")
	require.ErrorIs(t, err, unanswered)
	require.Empty(t, found)
}

func TestAPartIsNotOfferedIfItsParentCannotBeRead(t *testing.T) {
	r := network()
	r.failing = map[string]error{"aws_route_table": resource.Errorf("aws_access_denied", "Access is denied.")}
	found, err := r.survey(t).One(t.Context(), "aws_route", "r-out")
	require.NoError(t, err)
	require.Equal(t, []string{"r-out: It is part of rtb-1. That cannot be read, so it may be somebody's. Access is denied."},
		outline(found))
}

func TestRiggersOwnRolesAndTheirPartsAreNeverShown(t *testing.T) {
	r := new(region).with("aws_iam_role", "rigger-apply", "name=rigger-apply").
		with("aws_iam_role", "vault", "arn=arn:vault").
		with("aws_iam_role_policy_attachment", "admin", "role=vault")
	r.exclusions = []cloud.Exclusion{{ID: "arn:vault", Reason: "It is Rigger's.", Hidden: true}}
	found := r.all(t, resource.AllTypes)
	require.Len(t, found, 3)
	require.Empty(t, outline(found))
}

func TestTagsThatAListingOmitsStillExclude(t *testing.T) {
	stack := "aws:cloudformation:stack-id"
	r := new(region).with("aws_iam_role", "stacked").with("aws_vpc", "vpc-1")
	r.objects["aws_iam_role"][0]["tags"] = map[string]any{stack: "old"}
	r.tagged = []cloud.Object{tagged("arn:aws:ec2:us-east-1:1:vpc/vpc-1", "vpc-1")}
	r.tagged[0].Tags = map[string]string{stack: "old"}
	reason := ": The service cloudformation manages it, as its tag " + stack + " shows."
	require.Equal(t, []string{"stacked" + reason, "vpc-1" + reason}, outline(r.all(t, resource.AllTypes)))
}

func tagged(arn string, spellings ...string) cloud.Object {
	return cloud.Object{ARN: arn, Spellings: append(spellings, arn)}
}

func TestWhatOnlyItsTagsRevealIsGuessedFromItsARN(t *testing.T) {
	const topic, gone, odd = "arn:aws:sns:us-east-1:1:news", "arn:aws:sns:us-east-1:1:gone", "arn:aws:odd:us-east-1:1:thing/x"
	r := new(region).with("aws_sns_topic", topic)
	r.tagged = []cloud.Object{tagged(topic), tagged(gone), tagged(odd), {ARN: "arn:aws:odd:us-east-1:1:copy/x", Backup: true}}
	untold := odd + ": Rigger cannot tell its Terraform type. Adopt it by its type and import id."
	require.Equal(t, []string{topic, untold}, outline(r.all(t, resource.AllTypes)))

	r.tagged = r.tagged[:1]
	r.failing = map[string]error{"aws_sns_topic": resource.Errorf("denied", "The role may not.")}
	require.Equal(t, []string{topic + ": It cannot be read. The role may not."}, outline(r.all(t, "aws_sns_topic")))
}

func TestATypeThatCannotBeListedIsAGapAndStopsNoOther(t *testing.T) {
	r := network()
	r.failing = map[string]error{"aws_route_table": errors.New("refused")}
	survey := r.survey(t)
	found, err := survey.All(t.Context(), []string{"aws_vpc"})
	require.NoError(t, err)
	require.Equal(t, []string{"vpc-1", "sg-1<vpc-1", "subnet-1<vpc-1"}, outline(found))
	require.Equal(t, r.failing, survey.Gaps)
}

func TestNothingIsOfferedWithoutKnowingWhatToLeaveAlone(t *testing.T) {
	for _, step := range []string{"exclusions", "tagged", "claim"} {
		r := network()
		r.failing = map[string]error{step: errors.New(step)}
		survey, err := r.begin(t.Context())
		if err == nil {
			_, err = survey.All(t.Context(), []string{"aws_vpc"})
		}
		require.EqualError(t, err, step)
	}
}

func TestACancelledSurveyReturnsNoHalfList(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	found, err := network().survey(t).All(ctx, []string{"aws_vpc"})
	require.ErrorIs(t, err, context.Canceled)
	require.Empty(t, found)
}

func TestAWrongTypeOrIDFindsNothing(t *testing.T) {
	survey := network().with("aws_db_instance", "db-1", "identifier=orders").survey(t)
	_, err := survey.All(t.Context(), []string{"aws_vcp"})
	refusal, _ := errors.AsType[*resource.Error](err)
	require.Equal(t, "Did you mean aws_vpc?", refusal.Hint)

	for objectType, id := range map[string]string{"aws_vpc": "vpc-9", "aws_db_instance": "ordres"} {
		found, err := survey.One(t.Context(), objectType, id)
		require.NoError(t, err)
		require.Empty(t, found, id)
	}
	found, err := survey.One(t.Context(), "aws_db_instance", "Orders")
	require.NoError(t, err)
	require.Len(t, found, 1)
}

func TestEveryObjectComesOnceAndAfterItsParent(t *testing.T) {
	rapid.Check(t, func(draws *rapid.T) {
		r, ids := new(region), []string{}
		add := func(objectType string, pairs ...string) string {
			ids = append(ids, fmt.Sprint("id-", len(ids)))
			r.with(objectType, ids[len(ids)-1], pairs...)
			return ids[len(ids)-1]
		}
		for _, tables := range rapid.SliceOfN(rapid.SliceOfN(rapid.IntRange(0, 3), 0, 3), 0, 3).Draw(draws, "routes") {
			vpc := add("aws_vpc")
			for _, routes := range tables {
				table := add("aws_route_table", "vpc_id="+vpc)
				for range routes {
					add("aws_route", "route_table_id="+table)
				}
			}
		}
		others := rapid.SliceOf(rapid.SampledFrom([]string{"aws_vpc", "aws_route_table", "aws_route", resource.AllTypes}))
		var seen []string
		for _, object := range r.all(t, append(others.Draw(draws, "types"), "aws_vpc")...) {
			if object.Parent != nil {
				require.Contains(draws, seen, object.Parent.ID)
			}
			seen = append(seen, object.ID)
		}
		require.ElementsMatch(draws, ids, seen)
	})
}
