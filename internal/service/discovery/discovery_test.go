package discovery_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/client/exact"
	"github.com/rigger/rigger/internal/adoption"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service"
	"github.com/rigger/rigger/internal/service/discovery"
	"github.com/rigger/rigger/internal/service/request"
	"github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/store"
)

const accountID, home, abroad = "123456789012", "us-east-1", "eu-west-1"

var admin = servicetest.Admin

// desk is the API's side, with the test in the worker's place.
type desk struct {
	*service.Service
	t *testing.T
}

func newDesk(t *testing.T, adjust ...func(*config.Config)) desk {
	t.Parallel()
	return desk{servicetest.New(t, adjust...), t}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (d desk) begin(types ...string) *adoption.Errand {
	scan := must(discovery.StartScan(d.t.Context(), d.Service, admin, []string{home, abroad}, types))
	return must(discovery.Begin(d.t.Context(), d.Service, store.SurveyJob{ScanID: scan.ID}))
}

// finish sends the outcome through JSON, as a worker elsewhere would.
func (d desk) finish(errand *adoption.Errand, stocks ...resource.Stock) *resource.Scan {
	errand.Stocks = stocks
	var sent adoption.Errand
	require.NoError(d.t, exact.Unmarshal(must(json.Marshal(errand)), &sent))
	require.NoError(d.t, discovery.Finish(d.t.Context(), d.Service, &sent))
	return must(discovery.Scan(d.t.Context(), d.Service, admin, errand.Scan.ID))
}

// list goes through pages of two.
func (d desk) list(filter discovery.Filter) (found []*resource.Discovery) {
	for paging := (store.Paging{Limit: 2}); ; {
		page := must(discovery.List(d.t.Context(), d.Service, admin, filter, paging))
		found, paging.Cursor = append(found, page.Items...), page.NextCursor
		if page.NextCursor == "" {
			return found
		}
	}
}

func (d desk) ids(filter discovery.Filter) string {
	var ids []string
	for _, found := range d.list(filter) {
		ids = append(ids, found.CloudID)
	}
	return strings.Join(ids, " ")
}

var byType = discovery.Filter{Type: resource.AllTypes}

func stock(region string, found ...*resource.Discovery) resource.Stock {
	for _, d := range found {
		d.AccountID, d.Region, d.Key, d.SeenAt = accountID, region, d.CloudID, resource.Now()
		if d.Type != "aws_iam_role" {
			d.Site = region
		}
		if d.Tags == nil {
			d.Tags = map[string]string{}
		}
	}
	return resource.Stock{AccountID: accountID, Region: region, Found: found}
}

func bucket(name string) *resource.Discovery {
	return &resource.Discovery{Blueprint: resource.BucketBlueprint, CloudID: name, Inputs: map[string]any{"bucket_name": name}}
}

func instance(id, size, name string) *resource.Discovery {
	return &resource.Discovery{
		Blueprint: resource.InstanceBlueprint, CloudID: id, Inputs: map[string]any{"instance_type": size},
		Tags: map[string]string{"Name": name},
	}
}

func object(objectType, id string) *resource.Discovery {
	return &resource.Discovery{Type: objectType, CloudID: id}
}

func (d desk) adopt(name, region, objectType, id string) (*resource.Run, error) {
	accepted, err := d.Requests.Submit(d.t.Context(), admin, request.Order{Request: resource.Request{
		Action: resource.Adopt, Name: name, Owner: "team-a", Region: region, Type: objectType, CloudID: id,
	}})
	if err != nil {
		return nil, err
	}
	return accepted.Run, nil
}

// hold gives a new resource some objects.
func (d desk) hold(name string, ids ...string) *resource.Resource {
	res := must(d.Store.Resource(d.t.Context(), servicetest.Queue(d.t, d.Service, name, "team-a").ResourceID))
	res.Applied = true
	servicetest.Overwrite(d.t, d.Service, res)
	servicetest.AddState(d.t, d.Service, res.ID, &store.State{Sealed: []byte("sealed"), CloudIDs: ids})
	return res
}

func TestOnlyAnAdministratorMayAsk(t *testing.T) {
	d, ctx, member := newDesk(t), t.Context(), resource.Caller{User: "user:default/ada"}
	failure := func(_ any, err error) error { return err }
	for _, err := range []error{
		failure(discovery.StartScan(ctx, d.Service, member, nil, nil)),
		failure(discovery.Scan(ctx, d.Service, member, "latest")),
		failure(discovery.List(ctx, d.Service, member, byType, store.Paging{Limit: 1})),
		failure(discovery.StartExport(ctx, d.Service, member, resource.Selection{Region: home})),
		failure(discovery.Export(ctx, d.Service, member, "any")),
	} {
		require.Equal(t, resource.CodeForbidden, resource.CodeOf(err))
	}
}

func TestAScanReplacesOnlyWhatItRead(t *testing.T) {
	d := newDesk(t)
	d.finish(d.begin(), stock(home, bucket("logs"), bucket("moved")), stock(abroad, bucket("far")))
	d.finish(d.begin("all"), stock(home, object("aws_s3_bucket", "logs"), object("aws_vpc", "vpc-1"), object("aws_subnet", "subnet-1")))
	require.Equal(t, "far logs moved", d.ids(discovery.Filter{}))
	require.Equal(t, "logs", d.list(discovery.Filter{Type: "aws_s3_bucket"})[0].Name, "it has one name for both ways")

	partial := d.begin()
	partial.Scan.Failures = []resource.ScanFailure{{Region: home, Error: resource.Errorf(resource.CodeUnavailable, "No.")}}
	require.Equal(t, resource.ScanFailed, d.finish(partial, stock(abroad, bucket("moved"))).Status)
	require.Equal(t, "logs", d.ids(discovery.Filter{Region: home}))
	require.Equal(t, "moved", d.ids(discovery.Filter{Region: abroad}))
	require.Equal(t, "logs subnet-1 vpc-1", d.ids(byType))

	d.finish(d.begin("aws_vpc"), stock(home))
	require.Equal(t, "logs subnet-1", d.ids(byType))
	unread := stock(home)
	unread.Unread = []string{"aws_subnet"}
	d.finish(d.begin("all"), unread)
	require.Equal(t, "subnet-1", d.ids(byType))
	require.Equal(t, "logs moved", d.ids(discovery.Filter{}))
}

func TestAnErrandThatIsFinishedTwiceStoresTheSame(t *testing.T) {
	d := newDesk(t)
	errand := d.begin("all")
	require.Equal(t, resource.ScanRunning, must(discovery.Scan(t.Context(), d.Service, admin, "Latest")).Status)
	for range 2 {
		scan := d.finish(errand, stock(abroad, object("aws_iam_role", "shop")), stock(home, object("aws_iam_role", "shop")))
		require.Equal(t, resource.ScanSucceeded, scan.Status)
		require.Equal(t, 1, scan.Found, "each region saw the one role")
		found := d.list(discovery.Filter{Type: "all", Region: abroad})
		require.Len(t, found, 1)
		require.Equal(t, "shop", found[0].Name)
	}
}

func TestNamesAreFreeAndDistinctAcrossRegions(t *testing.T) {
	d := newDesk(t)
	servicetest.Queue(t, d.Service, "db", "team-a")
	d.finish(d.begin(),
		stock(home, instance("i-1", "t3.micro", "web"), instance("i-2", "t3.micro", "db")),
		stock(abroad, instance("i-3", "t3.micro", "Web")))
	found := d.list(discovery.Filter{})
	require.Regexp(t, `^web-\w{6} db-\w{6} web-\w{6}$`, fmt.Sprint(found[0].Name, " ", found[1].Name, " ", found[2].Name))

	whole, part := object("aws_vpc", "vpc-1"), object("aws_subnet", "subnet-1")
	whole.Name, part.Name, part.PartOf = "shop", "shop", "vpc-1"
	d.finish(d.begin("all"), stock(home, part, whole))
	require.Equal(t, "shop", d.list(byType)[0].Name)
	require.Equal(t, "shop-subnet", d.list(discovery.Filter{Type: "aws_subnet"})[0].Name)
}

func TestFiltersNarrowAList(t *testing.T) {
	d := newDesk(t)
	d.finish(d.begin(),
		stock(home, instance("i-1", "t3.micro", "web"), instance("i-2", "m5.large", "db"), bucket("Logs")),
		stock(abroad, bucket("far")))
	part, skipped := object("aws_subnet", "subnet-1"), object("aws_eip", "eip-1")
	part.PartOf, skipped.Skipped = "vpc-1", "It is odd."
	d.finish(d.begin("all"), stock(home, part, skipped, object("aws_vpc", "vpc-1"), object("aws_iam_role", "shop")))
	for filter, want := range map[discovery.Filter]string{
		{}:                            "Logs far i-1 i-2",
		{Type: " Instance"}:           "i-1 i-2",
		{Type: "aws-s3-bucket"}:       "Logs far",
		{Type: "m5.large"}:            "i-2",
		{Region: "EU-West-1"}:         "far",
		{Tag: "Name"}:                 "i-1 i-2",
		{Tag: "Name = web"}:           "i-1",
		{ID: "logs"}:                  "Logs",
		{Type: "all"}:                 "shop vpc-1 eip-1",
		{Type: "all", Region: abroad}: "shop",
		{Type: "all", ID: "subnet-1"}: "subnet-1",
		{Type: "aws_subnet"}:          "subnet-1",
		{Type: "aws_instance"}:        "",
	} {
		require.Equal(t, want, d.ids(filter), filter)
	}
	for field, filter := range map[string]discovery.Filter{"type": {Type: "boat"}, "tag": {Tag: "=x"}, "region": {Region: "moon"}} {
		_, err := discovery.List(t.Context(), d.Service, admin, filter, store.Paging{Limit: 1})
		require.Equal(t, field, fieldOf(err))
	}
}

func fieldOf(err error) string {
	if refusal, ok := errors.AsType[*resource.Error](err); ok {
		return refusal.Field
	}
	return fmt.Sprint(err)
}

func TestAListFollowsTheAdoptionsSinceItsScan(t *testing.T) {
	d := newDesk(t)
	d.finish(d.begin(), stock(home, bucket("logs")))
	skipped := object("aws_eip", "eip-1")
	skipped.Skipped = "It is odd."
	d.finish(d.begin("all"), stock(home, object("aws_vpc", "vpc-1"), object("aws_vpc", "vpc-2"), skipped))

	for name, filter := range map[string]discovery.Filter{"archive": {ID: "logs"}, "network": {Type: "aws_vpc", ID: "vpc-1"}} {
		run := must(d.adopt(name, home, filter.Type, filter.ID))
		found := d.list(filter)[0]
		require.Equal(t, []string{name, run.ID, "It is being adopted."}, []string{found.Name, found.RunID, found.Skipped})
		must(d.Approvals.Cancel(t.Context(), admin, run.ID, ""))
		found = d.list(filter)[0]
		require.Empty(t, found.RunID+found.Skipped)
		require.NotEqual(t, name, found.Name, "an adoption that never began has ended its resource")
	}

	d.hold("holder", "logs", "vpc-1")
	require.Empty(t, d.ids(discovery.Filter{}))
	require.Equal(t, "vpc-2 eip-1", d.ids(byType))
	coverage := must(d.Store.Coverage(t.Context()))[0]
	require.Equal(t, []int{1, 1, 1}, []int{coverage.Managed, coverage.Unmanaged, coverage.LeftOut})
}

func TestWhatAScanSawRefusesARequestAtOnce(t *testing.T) {
	d := newDesk(t)
	oddBucket, oddAddress := bucket("odd"), object("aws_eip", "eip-1")
	oddBucket.Skipped, oddAddress.Skipped = "It is odd.", "It is odd."
	d.finish(d.begin(), stock(home, oddBucket), stock(abroad, bucket("far")))
	d.finish(d.begin("all"), stock(home, oddAddress, object("aws_vpc", "vpc-1")))
	d.hold("holder", "vpc-1")
	for want, asked := range map[string][2]string{
		"odd cannot be adopted. It is odd.":    {"", "odd"},
		"far is in eu-west-1":                  {"", "far"},
		"eip-1 cannot be adopted. It is odd.":  {"aws_eip", "eip-1"},
		"vpc-1 belongs to the resource holder": {"aws_vpc", "vpc-1"},
	} {
		_, err := d.adopt("new", home, asked[0], asked[1])
		require.ErrorContains(t, err, want)
	}
	_, err := d.adopt("new", abroad, "aws_eip", "eip-1")
	require.NoError(t, err, "another region may have an object of the same id")
}

func TestATagCountsOnlyWhileItsResourceHasObjects(t *testing.T) {
	d := newDesk(t)
	live, adopting := d.hold("web", "vpc-1"), must(d.adopt("new", home, "", "logs"))
	holders := must(discovery.Holders(t.Context(), d.Service,
		[]string{live.ID, adopting.ResourceID, "elsewhere", ""}, []string{"vpc-1", "vpc-2", ""}))
	require.Equal(t, map[string]string{live.ID: "web", adopting.ResourceID: ""}, holders.ByTag)
	require.Equal(t, map[string]string{"vpc-1": "web"}, holders.ByKey)
}

func TestAnErrandThatNoWorkerFinishesShowsAsFailed(t *testing.T) {
	d, ctx := newDesk(t), t.Context()
	scan := d.begin().Scan
	export := must(discovery.StartExport(ctx, d.Service, admin, resource.Selection{Region: home}))
	require.Nil(t, must(discovery.Export(ctx, d.Service, admin, export.ID)).FinishedAt)

	d.Config.Worker.PlanTimeout = -2 * discovery.Grace
	require.Equal(t, resource.ScanFailed, must(discovery.Scan(ctx, d.Service, admin, scan.ID)).Status)
	require.Equal(t, resource.CodeUnavailable, must(discovery.Export(ctx, d.Service, admin, export.ID)).Error.Code)

	errand := must(discovery.Begin(ctx, d.Service, store.SurveyJob{ExportID: export.ID}))
	errand.Export.Files = map[string]string{"main.tf": "# late"}
	require.NoError(t, discovery.Finish(ctx, d.Service, errand))
	export = must(discovery.Export(ctx, d.Service, admin, export.ID))
	require.Nil(t, export.Error)
	require.Equal(t, errand.Export.Files, export.Files)
}

func TestAnExportNeedsOneAccountAndAnIDOneType(t *testing.T) {
	const otherID = "210987654321"
	d := newDesk(t, func(c *config.Config) { c.Accounts["Other"] = config.Account{ID: otherID, Role: "other"} })
	start := func(of resource.Selection) (*resource.Export, error) {
		of.Region = home
		return discovery.StartExport(t.Context(), d.Service, admin, of)
	}
	for _, typed := range []string{"other", otherID} {
		require.Equal(t, otherID, must(start(resource.Selection{Account: typed})).Selection.Account)
	}
	for want, of := range map[string]resource.Selection{
		"Name one of the accounts": {},
		"There is no account":      {Account: "third"},
		"exactly one type":         {Account: "main", CloudID: "vpc-1", Types: []string{"all"}},
		"not a Terraform type":     {Account: "main", Types: []string{"bucket"}},
	} {
		_, err := start(of)
		require.ErrorContains(t, err, want)
	}
}

func TestCodeIsWrittenAfreshUntilSomeoneHasReadIt(t *testing.T) {
	d, ctx := newDesk(t), t.Context()
	run := must(d.adopt("network", home, "aws_vpc", "vpc-1"))
	written := &resource.Export{ID: run.ResourceID, CreatedAt: resource.Now(), Files: map[string]string{"main.tf": "# first"}}
	require.NoError(t, discovery.Finish(ctx, d.Service, &adoption.Errand{Export: written}))
	require.Nil(t, must(discovery.Settled(ctx, d.Service, run)))
	run.Approval = &resource.Approval{}
	require.Equal(t, written.Files, must(discovery.Settled(ctx, d.Service, run)).Files)

	run.Options.Adoption.Export = run.ID
	_, err := discovery.Settled(ctx, d.Service, run)
	require.Equal(t, resource.CodeNotFound, resource.CodeOf(err))
}
