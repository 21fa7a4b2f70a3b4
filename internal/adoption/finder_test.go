package adoption_test

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"

	"github.com/rigger/rigger/internal/adoption"
	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/cloud/aws"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
)

const accountID, home, abroad = "123456789012", "us-east-1", "eu-west-1"

type values = map[string]any

// account speaks the dialect of AWS, and answers from memory. Every region has the same objects.
type account struct {
	cloud.Cloud
	adoption.Finder
	t       *testing.T
	fits    []cloud.Fit
	objects map[string][]values
	holders adoption.Holders
	// failing has errors by a region, a type or "connect".
	failing map[string]error
	// calls names what was asked beyond a region's fits.
	calls []string
}

func newAccount(t *testing.T) *account {
	cfg := config.Default()
	cfg.Accounts = map[string]config.Account{"main": {ID: accountID}, "alias": {ID: accountID}}
	catalog, err := blueprint.LoadCatalog("")
	require.NoError(t, err)
	a := &account{t: t, Cloud: aws.New(config.AWS{IgnoreTags: []string{"policy:*"}}, nil), objects: map[string][]values{
		"aws_vpc":      {{"id": "vpc-1"}},
		"aws_subnet":   {{"id": "subnet-1", "vpc_id": "vpc-1"}, {"id": "subnet-2", "vpc_id": "vpc-1"}},
		"aws_iam_role": {{"id": "shop", "name": "shop"}, {"id": "rigger-apply", "name": "rigger-apply"}},
	}}
	a.Finder = adoption.Finder{
		Config: cfg, Clouds: cloud.Clouds{a}, Blueprints: catalog, Log: slog.New(slog.DiscardHandler),
		Holders: func(context.Context, []string, []string) (adoption.Holders, error) { return a.holders, nil },
		Read: func(_ context.Context, _ cloud.Provider, _ cloud.Credentials, fn func(cloud.Reader) error) error {
			a.calls = append(a.calls, "provider")
			return fn(reader{a})
		},
	}
	return a
}

func (a *account) Connect(_ context.Context, at cloud.Target, access cloud.Access) (cloud.Session, error) {
	require.True(a.t, access.ReadOnly)
	a.calls = append(a.calls, "connect "+at.Region)
	return session{of: a, region: at.Region}, a.failing["connect"]
}

type session struct {
	cloud.Session
	of     *account
	region string
}

func (session) Credentials() (cloud.Keys, error)                 { return nil, nil }
func (session) Close(context.Context) error                      { return nil }
func (session) Tagged(context.Context) ([]cloud.Object, error)   { return nil, nil }
func (session) EnabledRegions(context.Context) ([]string, error) { return []string{home, abroad}, nil }
func (s session) Region(name string) cloud.Session               { return session{of: s.of, region: name} }

func (s session) Exclusions(context.Context) ([]cloud.Exclusion, error) {
	s.of.calls = append(s.of.calls, "exclusions")
	return []cloud.Exclusion{{Type: "iam_role", ID: "provisioner", Reason: "It is Rigger's."}}, s.of.failing[s.region]
}

func (s session) Fits(ctx context.Context, _, id string) ([]cloud.Fit, error) {
	fits := slices.DeleteFunc(slices.Clone(s.of.fits), func(fit cloud.Fit) bool { return id != "" && fit.ID != id })
	return fits, errors.Join(s.of.failing[s.region], ctx.Err())
}

// reader is a provider that takes any code as it is.
type reader struct{ of *account }

func (r reader) Types() []string                     { return slices.Sorted(maps.Keys(r.of.objects)) }
func (reader) ListArguments(string) ([]string, bool) { return nil, true }

func (reader) Schema(objectType string) cloud.Fields {
	region := &cloud.Field{Name: "region", Type: cty.String, Optional: true}
	return map[string]cloud.Fields{
		"aws_vpc":      {region},
		"aws_subnet":   {region, {Name: "vpc_id", Type: cty.String, Required: true}},
		"aws_iam_role": {{Name: "name", Type: cty.String, Required: true}},
	}[objectType]
}

func (r reader) List(_ context.Context, objectType string, _ values) ([]values, error) {
	if err := r.of.failing[objectType]; err != nil {
		return nil, err
	}
	return r.of.objects[objectType], nil
}

func (r reader) Import(_ context.Context, objectType, id string) (*cloud.Imported, error) {
	for _, object := range r.of.objects[objectType] {
		if object["id"] == id {
			return &cloud.Imported{Values: maps.Clone(object)}, nil
		}
	}
	return nil, nil
}

func (reader) Validate(context.Context, string, values) ([]cloud.Complaint, error) { return nil, nil }

func (reader) Plan(_ context.Context, _ string, _ *cloud.Imported, proposed, _ values) (values, []cloud.Complaint, error) {
	return proposed, nil, nil
}

func (a *account) scan(types []string, regions ...string) *adoption.Errand {
	errand := &adoption.Errand{Scan: &resource.Scan{Regions: regions, Types: types, CreatedAt: time.Now()}}
	a.Do(a.t.Context(), a.Config.EachAccount()[0], errand)
	return errand
}

func (a *account) export(of resource.Selection) *resource.Export {
	of.Account, of.Region = accountID, home
	errand := &adoption.Errand{Export: &resource.Export{Selection: of, CreatedAt: time.Now()}}
	a.Do(a.t.Context(), a.Config.EachAccount()[0], errand)
	return errand.Export
}

func byID(stock resource.Stock) map[string]*resource.Discovery {
	found := map[string]*resource.Discovery{}
	for _, d := range stock.Found {
		found[d.CloudID] = d
	}
	return found
}

func bucket(name string, tags map[string]string) cloud.Fit {
	return cloud.Fit{
		ID: name, Type: "aws_s3_bucket", Blueprint: resource.BucketBlueprint, Tags: tags, Inputs: values{"bucket_name": name},
	}
}

func TestAScanWithoutTypesStartsNoProvider(t *testing.T) {
	a := newAccount(t)
	a.fits = []cloud.Fit{bucket("logs", nil)}
	errand := a.scan(nil, abroad, "me-south-1", home)
	require.Equal(t, []string{"connect " + home}, a.calls, "an account with two names is read once")
	require.Len(t, errand.Stocks, 2, "a region that is switched off is passed over")
	require.Empty(t, errand.Scan.Failures)
}

func TestWhatABlueprintFitsHasInputsOrAReason(t *testing.T) {
	a := newAccount(t)
	a.holders.ByTag = map[string]string{"live": "web", "ended": ""}
	a.fits = []cloud.Fit{
		bucket("blocked", nil),
		bucket("free", map[string]string{"Team": "shop", "policy:cost": "7", resource.TagID: "ended", resource.TagOwner: "x"}),
		bucket("managed", map[string]string{resource.TagID: "live"}),
		bucket("foreign", map[string]string{resource.TagID: "unheard-of"}),
		bucket("reserved", map[string]string{"rigger:note": "mine"}),
	}
	a.fits[0].Obstacle = "It is odd."
	found := byID(a.scan(nil, home).Stocks[0])

	require.NotContains(t, found, "managed")
	require.Equal(t, []string{resource.BucketBlueprint, "", ""}, []string{found["free"].Blueprint, found["free"].Type, found["free"].Skipped})
	require.Subset(t, found["free"].Inputs, values{"bucket_name": "free", "tags": values{"Team": "shop"}})
	for id, reason := range map[string]string{"blocked": "It is odd.", "foreign": "another installation", "reserved": "cannot express"} {
		require.Contains(t, found[id].Skipped, reason)
		require.Nil(t, found[id].Inputs)
	}
}

func TestARunReadsItsOwnObjectAfresh(t *testing.T) {
	a := newAccount(t)
	a.holders.ByTag = map[string]string{"live": "web"}
	a.fits = []cloud.Fit{bucket("free", nil), bucket("managed", map[string]string{resource.TagID: "live"})}
	res := &resource.Resource{Name: "new", Region: home}
	res.Blueprint = resource.BucketBlueprint
	bp, main := a.Blueprints.Named(res.Blueprint), a.Config.Accounts["main"]

	found, err := a.Describe(t.Context(), main, res, bp, "free")
	require.NoError(t, err)
	require.Equal(t, "free", found.Fit.Inputs["bucket_name"])
	found, err = a.Describe(t.Context(), main, res, bp, "managed")
	require.NoError(t, err)
	require.Equal(t, "It belongs to the resource web.", found.Exclusion.Reason)
	_, err = a.Describe(t.Context(), main, res, bp, "absent")
	require.Equal(t, cloud.CodeObjectNotFound, resource.CodeOf(err))
}

func TestAScanByTypeTellsPartsHoldersAndWhatIsInNoRegion(t *testing.T) {
	a := newAccount(t)
	a.holders.ByKey = map[string]string{"subnet-2": "spare", "rigger-apply": "odd"}
	stocks := a.scan([]string{resource.AllTypes}, abroad, home).Stocks
	require.Equal(t, home, stocks[1].Region, "the home region comes last")
	found := byID(stocks[1])
	require.ElementsMatch(t, []string{"vpc-1", "subnet-1", "subnet-2", "shop"}, slices.Collect(maps.Keys(found)))
	require.Equal(t, 1, found["vpc-1"].Parts)
	require.Equal(t, "vpc-1", found["subnet-1"].PartOf)
	require.True(t, found["subnet-2"].Managed)
	require.Equal(t, []string{home, ""}, []string{found["vpc-1"].Site, found["shop"].Site})
}

func TestAScanNamesWhereItFailedAndReadsTheRest(t *testing.T) {
	for _, types := range [][]string{nil, {"aws_vpc"}} {
		a := newAccount(t)
		a.failing = map[string]error{abroad: errors.New("dial tcp secret.internal")}
		errand := a.scan(types, abroad, home)
		require.Len(t, errand.Stocks, 1)
		require.Len(t, errand.Scan.Failures, 1)
		require.Equal(t, abroad, errand.Scan.Failures[0].Region)
		require.NotContains(t, errand.Scan.Failures[0].Error.Error(), "secret.internal")

		refusal := resource.Errorf(cloud.CodeUnusable, "Vault has no such role.")
		a.failing = map[string]error{"connect": refusal}
		require.Equal(t, []resource.ScanFailure{{AccountID: accountID, Error: refusal}}, a.scan(types, abroad, home).Scan.Failures)
	}
}

func TestAnUnlistedTypeFailsAScanOnlyIfItWasNamed(t *testing.T) {
	a := newAccount(t)
	a.failing = map[string]error{"aws_subnet": resource.Errorf(a.Dialect().Denied, "No.")}
	errand := a.scan([]string{"aws_vpc"}, abroad, home)
	require.Empty(t, errand.Scan.Failures)
	require.Equal(t, []string{"aws_subnet"}, errand.Stocks[0].Unread)
	require.Equal(t, []resource.Unlisted{{Types: []string{"aws_subnet"}, Reason: "The account's role may not read them."}}, errand.Scan.Unlisted)

	require.Len(t, a.scan([]string{"aws_subnet"}, home).Scan.Failures, 1)
	require.Equal(t, "No.", a.export(resource.Selection{Types: []string{"aws_subnet"}}).Error.Message)
}

func TestAnAccountIsLeftAloneForTheTypesOfAnotherCloud(t *testing.T) {
	scan := &resource.Scan{Types: []string{"google_storage_bucket"}, Regions: []string{home}}
	require.False(t, adoption.Concerns(scan, resource.VendorNamed("aws")))
	scan.Types = nil
	require.True(t, adoption.Concerns(scan, resource.VendorNamed("aws")))
}

func TestAnErrandThatWaitedTooLongFails(t *testing.T) {
	a := newAccount(t)
	errand := &adoption.Errand{Scan: &resource.Scan{Regions: []string{home}}}
	a.Do(t.Context(), a.Config.EachAccount()[0], errand)
	require.Empty(t, errand.Stocks)
	require.Contains(t, errand.Scan.Failures[0].Error.Message, "ran out of time")
}

func TestAnExportLeavesOutWhatItIsTold(t *testing.T) {
	a := newAccount(t)
	for typed, imports := range map[string]int{"subnet-2": 2, " AWS_Subnet": 1, "vpc-1": 3} {
		export := a.export(resource.Selection{Types: []string{"aws_vpc"}, CloudID: "vpc-1", LeaveOut: []string{typed}})
		require.Nil(t, export.Error)
		require.Len(t, export.Objects, 3)
		require.Len(t, export.Imports(), imports, typed)
	}
	export := a.export(resource.Selection{Types: []string{resource.AllTypes}, LeaveOut: []string{"vpc-1"}})
	require.Equal(t, map[string]string{"aws_iam_role.shop": "shop"}, export.Imports(), "an object takes its parts along")
	require.Len(t, export.Objects, 4, "Rigger's own role is not even named")
}

func TestAnExportOfOneObjectFailsWithoutIt(t *testing.T) {
	a := newAccount(t)
	a.holders.ByKey = map[string]string{"subnet-1": "grown"}
	for want, of := range map[string]resource.Selection{
		"has no aws_vpc vpc-0":           {Types: []string{"aws_vpc"}, CloudID: "vpc-0"},
		`no type "aws_vcp"`:              {Types: []string{"aws_vcp"}, CloudID: "vpc-1"},
		"belongs to the resource grown":  {Types: []string{"aws_subnet"}, CloudID: "subnet-1"},
		"Rigger itself works through it": {Types: []string{"aws_iam_role"}, CloudID: "rigger-apply"},
		`the id or the type "subnet-9"`:  {Types: []string{"aws_vpc"}, CloudID: "vpc-1", LeaveOut: []string{"subnet-9"}},
	} {
		export := a.export(of)
		require.Contains(t, export.Error.Message, want)
		require.Nil(t, export.Files)
	}
}

func TestNoBlueprintMayAdoptRiggersOwnRole(t *testing.T) {
	a := newAccount(t)
	refusal := func(objectType, id string) (string, error) {
		planned := cloud.Existing{Type: objectType, Address: objectType + ".this", Attributes: values{"id": id}}
		return adoption.Refusal(t.Context(), a.Dialect(), session{of: a, region: home}, []cloud.Existing{planned})
	}
	said, err := refusal("aws_vpc", "vpc-1")
	require.NoError(t, err)
	require.Empty(t, said)
	require.Empty(t, a.calls)

	said, err = refusal("aws_iam_role", "provisioner")
	require.NoError(t, err)
	require.Equal(t, "aws_iam_role.this: It is Rigger's.", said)

	a.failing = map[string]error{home: errors.New("refused")}
	_, err = refusal("aws_iam_role", "shop")
	require.EqualError(t, err, "refused")
}
