package recovery

import (
	"context"
	"encoding/json"
	"slices"
	"testing"
	"time"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/identity"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/statefile"
	"github.com/rigger/rigger/internal/work"
	"github.com/rigger/rigger/worker/internal/lease"
	"github.com/rigger/rigger/worker/internal/runlog"
	"github.com/rigger/rigger/worker/internal/state"
	"github.com/rigger/rigger/worker/internal/terraform"
)

type values = map[string]any

const self = "11111111-1111-1111-1111-111111111111"

// world is all that a recovery asks: the books, the cloud and Terraform. Its module has a database and two instances.
type world struct {
	cloud.Session
	creates []work.Create
	past    work.Past
	listed  []cloud.Object
	// read answers an import.
	read     func(id string) (values, error)
	imported map[string]string
	// asked counts the reads of the past.
	asked int
}

func (w *world) Creates(context.Context, work.Lease) ([]work.Create, error)    { return w.creates, nil }
func (w *world) Find(context.Context, string) ([]cloud.Object, error)          { return w.listed, nil }
func (w *world) Region(string) cloud.Session                                   { return w }
func (*world) Intend(context.Context, work.Lease, work.Create) error           { return nil }
func (*world) Complete(context.Context, work.Lease, work.Create) error         { return nil }
func (*world) State(context.Context, work.Lease) (work.State, error)           { return work.State{}, nil }
func (*world) SaveState(context.Context, work.Lease, work.State) error         { return nil }
func (*world) KeepAside(context.Context, work.Lease, string, work.State) error { return nil }
func (*world) Append(context.Context, work.Lease, []resource.LogLine) error    { return nil }
func (*world) Apply(context.Context) error                                     { return nil }
func (*world) Untaint(context.Context, string) error                           { return nil }
func (*world) NoteEarlier([]terraform.Create)                                  {}
func (*world) NoteMade(terraform.Create)                                       {}

func (w *world) Past(context.Context, work.Lease) (work.Past, error) {
	w.asked++
	return w.past, nil
}

func (w *world) Settle(_ context.Context, _ work.Lease, settled work.Settlement) error {
	w.creates = slices.DeleteFunc(w.creates, func(create work.Create) bool { return create.ID == settled.ID })
	if settled.Doubt != "" {
		w.past.Doubts = append(w.past.Doubts, settled.Doubt)
	}
	return nil
}

func (w *world) Import(_ context.Context, address, id string) error {
	w.imported[address] = id
	return nil
}

func (w *world) Plan(_ context.Context, options terraform.PlanOptions) (*terraform.PlanResult, error) {
	plan, prior := &tfjson.Plan{}, &statefile.State{}
	for address, id := range options.Imports {
		found, err := w.read(id)
		if err != nil {
			return nil, err
		}
		prior.Objects = append(prior.Objects, statefile.Object{Address: address, Attributes: found})
		change := &tfjson.Change{Actions: tfjson.Actions{tfjson.ActionNoop}, Importing: &tfjson.Importing{}}
		plan.ResourceChanges = append(plan.ResourceChanges, &tfjson.ResourceChange{Address: address, Change: change})
	}
	for _, role := range []string{"web", "db"} {
		change := &tfjson.Change{Actions: tfjson.Actions{tfjson.ActionCreate}, After: values{"tags": values{"Role": role}}}
		place := &tfjson.ResourceChange{Address: "aws_instance." + role, Type: "aws_instance", Change: change}
		plan.ResourceChanges = append(plan.ResourceChanges, place)
	}
	return &terraform.PlanResult{Raw: plan, Prior: prior}, nil
}

func (w *world) recovery(t *testing.T) Recovery {
	bp, err := blueprint.Generated("adopted-shop", "aws_db_instance", map[string]string{"main.tf": `
		resource "aws_db_instance" "this" {}
		resource "aws_instance" "web" {}
		resource "aws_instance" "db" {}`})
	require.NoError(t, err)
	w.imported = map[string]string{}
	tenure, log := &lease.Tenure{Working: t.Context()}, runlog.New(w, work.Claim{})
	keeper := &state.Keeper{Store: w, Tenure: tenure, Log: log, Resource: &resource.Resource{}}
	require.NoError(t, keeper.Open(t.Context(), nil))
	return Recovery{
		Run: &resource.Run{ResourceID: self, Action: resource.Apply}, InterruptedAt: new(time.Now()),
		Site: identity.Site{Table: bp.Kinds()}, Dialect: &cloud.Dialect{Vendor: resource.VendorNamed("aws")},
		Resource: keeper.Resource, Sessions: []cloud.Placed{{Session: w}}, Blueprint: bp, Workspace: w, State: keeper, Log: log,
		Journal: &Journal{Books: w, Tenure: tenure, Witness: w},
		Made:    func(context.Context, string) error { return nil },
	}
}

func database(id, name, holder, status string) values {
	tags := values{resource.TagID: holder}
	return values{"id": id, "identifier": name, "status": status, "tags": tags, "tags_all": tags}
}

func TestACreateThatWasNeverAnsweredIsSoughtByItsName(t *testing.T) {
	only := func(object values) func(string) (values, error) {
		return func(string) (values, error) { return object, nil }
	}
	failing := func(message string) func(string) (values, error) {
		return func(string) (values, error) { return nil, resource.Errorf(terraform.CodeFailed, "%s", message) }
	}
	for name, c := range map[string]struct {
		read      func(string) (values, error)
		recovered int
		code      string
	}{
		"it was made":                    {read: only(database("db-1", "shop", self, "available")), recovered: 1},
		"it was not":                     {read: failing("Cannot import non-existent remote object")},
		"another resource has the name":  {read: only(database("db-1", "shop", "other", "available"))},
		"the import answers any id":      {read: only(database("db-2", "stranger", "", "available"))},
		"with one that is being changed": {read: only(database("db-2", "stranger", "", "modifying"))},
		"it has no tag":                  {read: only(database("db-1", "shop", "", "available")), code: CodeUnsure},
		"the look fails":                 {read: failing("AccessDenied"), code: CodeUnsure},
		"it is being made":               {read: only(database("db-1", "shop", self, "creating")), code: codeUnready},
		"it has no endpoint so far":      {read: failing("Invalid template interpolation value"), code: codeUnready},
	} {
		intent := terraform.Create{Type: "aws_db_instance", Planned: database("", "shop", self, "")}
		intent.Address, intent.Planned["password"] = "aws_db_instance.this", "sent"
		data, err := json.Marshal(intent)
		require.NoError(t, err)
		w := &world{read: c.read, creates: []work.Create{{ID: "1", Data: data}}}
		r := w.recovery(t)

		err = r.TakeIn(t.Context())
		require.Equal(t, c.code, resource.CodeOf(err), "%s: %v", name, err)
		require.Equal(t, c.code == CodeUnsure, resource.IsFinal(err), name)
		require.Equal(t, c.code == "", len(w.creates) == 0, name)
		require.Len(t, r.State.Parsed().Objects, c.recovered, name)
		for _, held := range r.State.Parsed().Objects {
			require.Equal(t, "sent", held.Attributes["password"])
		}
	}
}

func TestNoCreateIsAwaitedForEver(t *testing.T) {
	r := new(world).recovery(t)
	require.Error(t, r.unready(values{"status": "creating"}, nil))
	r.InterruptedAt = new(time.Now().Add(-24 * time.Hour))
	require.NoError(t, r.unready(values{"status": "creating"}, nil))
}

func TestListsAreAwaitedOnlyJustAfterAnInterruption(t *testing.T) {
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	r := new(world).recovery(t)
	r.Lag = time.Hour
	require.ErrorIs(t, r.AwaitLists(ended), context.Canceled)
	r.InterruptedAt = new(time.Now().Add(-r.Lag))
	require.NoError(t, r.AwaitLists(ended))
}

func instance(id, role string) cloud.Object {
	arn := "arn:aws:ec2:us-east-1:1:instance/" + id
	return cloud.Object{ARN: arn, Spellings: []string{id}, Unique: true, Tags: map[string]string{"Role": role}}
}

func TestATagBringsInOnlyWhatTheResourceMayHaveMade(t *testing.T) {
	inDoubt, first := []string{"aws_instance"}, work.Keys{work.Key("i-1")}
	one := []cloud.Object{instance("i-1", "db")}
	for name, c := range map[string]struct {
		past     work.Past
		listed   []cloud.Object
		imported string
		code     string
	}{
		"listed late":     {past: work.Past{Doubts: inDoubt}, listed: one, imported: "i-1"},
		"once held":       {past: work.Past{Held: first}, listed: one, imported: "i-1"},
		"forgotten":       {past: work.Past{Held: first, Forgotten: first}, listed: one},
		"perhaps so":      {past: work.Past{Held: first, Forgotten: work.Keys{""}}, listed: one},
		"reported gone":   {past: work.Past{Held: first, Deleted: first}, listed: one},
		"a copy":          {listed: one, code: codeAmbiguous},
		"without a place": {past: work.Past{Doubts: inDoubt}, listed: []cloud.Object{instance("i-1", "cache")}, code: codeAmbiguous},
		"twins":           {past: work.Past{Doubts: inDoubt}, listed: append(one, instance("i-2", "db")), code: codeAmbiguous},
	} {
		w := &world{past: c.past, listed: c.listed}
		err := w.recovery(t).TakeIn(t.Context())
		require.Equal(t, c.code, resource.CodeOf(err), "%s: %v", name, err)
		require.Equal(t, c.imported, w.imported["aws_instance.db"], name)
		require.Empty(t, w.imported["aws_instance.web"], name)
	}
}

func TestADestroyEndsOnlyWhenNothingButBackupsIsLeft(t *testing.T) {
	w := &world{listed: []cloud.Object{instance("i-1", "db"), {ARN: "arn:aws:ec2:us-east-1::snapshot/s", Backup: true}}}
	r := w.recovery(t)
	err := r.ConfirmGone(t.Context())
	require.ErrorContains(t, err, "tag: i-1.")
	require.False(t, resource.IsFinal(err))
	r.Run.Attempt = maxLeftoverAttempts
	require.True(t, resource.IsFinal(r.ConfirmGone(t.Context())))
	require.Equal(t, 1, w.asked, "the past is read again only when it can have changed")

	w.past.Deleted = work.Keys{work.Key("i-1")}
	require.NoError(t, w.recovery(t).ConfirmGone(t.Context()))
}

func TestADuplicateIsExcusedOnlyIfTheAttemptLeftSomething(t *testing.T) {
	duplicate := resource.Errorf(resource.CodeExists, "It exists already.")
	w := &world{}
	r := w.recovery(t)
	require.True(t, resource.IsFinal(r.Excuse(t.Context(), duplicate)))
	w.listed = []cloud.Object{instance("i-1", "db")}
	require.False(t, resource.IsFinal(r.Excuse(t.Context(), duplicate)))
	require.True(t, resource.IsFinal(r.Excuse(t.Context(), &terraform.Refusal{Cause: duplicate})))
}
