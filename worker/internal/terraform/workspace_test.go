package terraform

import (
	"archive/zip"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/statefile"
)

const group = "aws_security_group.this"

func TestCreateThenNoChange(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "group")
	w := f.open()
	created := f.plan(w, PlanOptions{})
	require.True(t, created.Pending)
	require.Equal(t, []string{group}, created.Plan.Addresses(resource.Create), "terraform_data is left out")
	require.Contains(t, created.Plan.Changes[0].Attributes, resource.AttributeChange{Path: "name", After: f.name})
	require.Contains(t, created.Plan.Changes[0].Attributes, resource.AttributeChange{Path: `tags["Password"]`, Sensitive: true})
	require.Equal(t, created.Plan.Digest, f.plan(w, PlanOptions{}).Plan.Digest)
	require.NoError(t, w.Apply(t.Context()))
	require.Error(t, w.Apply(t.Context()), "a plan is spent once")

	state := f.state()
	require.Len(t, state.Objects, 1)
	require.Equal(t, group, state.Objects[0].Address)
	require.Contains(t, state.Objects[0].ARN, state.Objects[0].ID)
	require.Equal(t, map[string]statefile.Output{"id": {Value: state.Objects[0].ID}, "password": {Value: "correct-horse", Sensitive: true}}, state.Outputs)
	require.Contains(t, f.log(), "info "+group+": Creation complete")

	again := f.plan(w, PlanOptions{})
	require.False(t, again.Pending)
	require.True(t, again.Plan.Empty())
	require.True(t, again.Drift.Empty(), again.Drift)

	summary, err := json.Marshal(created.Plan)
	require.NoError(t, err)
	require.NotContains(t, string(summary)+f.log(), "correct-horse")
	require.NotContains(t, f.log(), "warn ")
	require.NotContains(t, f.log(), "Drift")
	for _, secret := range []string{f.keys.SecretAccessKey, f.options.Backend.Password} {
		require.NotContains(t, filesUnder(t, w)+string(f.rawState()), secret)
	}

	require.NoError(t, w.Close())
	require.NoDirExists(t, string(w.dir))
	require.NoDirExists(t, w.dir.sockets())
}

// filesUnder returns the text of every file in the workspace, with the saved plan unpacked.
func filesUnder(t *testing.T, w *Workspace) string {
	plan, err := zip.OpenReader(filepath.Join(w.dir.module(), planFile))
	require.NoError(t, err)
	defer func() { require.NoError(t, plan.Close()) }()
	var text []byte
	for _, tree := range []fs.FS{os.DirFS(string(w.dir)), plan} {
		require.NoError(t, fs.WalkDir(tree, ".", func(path string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.Type().IsRegular() {
				return err
			}
			content, err := fs.ReadFile(tree, path)
			text = append(text, content...)
			return err
		}))
	}
	return string(text)
}

func TestDriftAndWhatIsIgnored(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "group")
	f.setInputs(`tags = { Team = "a", Theirs = "a" }`)
	f.converge(PlanOptions{})
	var tags []types.Tag
	for _, key := range []string{"Team", "Theirs", "Backup", "scan:last"} {
		tags = append(tags, types.Tag{Key: &key, Value: aws.String("b")})
	}
	_, err := f.ec2().CreateTags(t.Context(), &ec2.CreateTagsInput{Resources: []string{f.state().Objects[0].ID}, Tags: tags})
	require.NoError(t, err)

	f.aws.IgnoreTags = []string{"Backup", "scan:*"}
	w := f.open()
	refreshed := f.plan(w, PlanOptions{RefreshOnly: true})
	require.True(t, refreshed.Plan.Empty())
	require.Equal(t, []resource.AttributeChange{
		{Path: `tags["Team"]`, Before: "a", After: "b"}, {Path: `tags["Theirs"]`, Before: "a", After: "b"},
	}, refreshed.Drift.Changes[0].Attributes)
	require.Equal(t, []resource.AttributeChange{{Path: `tags["Team"]`, Before: "b", After: "a"}},
		f.plan(w, PlanOptions{}).Plan.Changes[0].Attributes)

	// The blueprint's own entry, for Theirs, must survive the override.
	f.options.IgnoreChanges = map[string][]string{group: {`tags["Team"]`}, "aws_instance.gone": {"ami"}}
	require.Empty(t, f.plan(f.open(), PlanOptions{}).Plan.Changes)
}

func TestReplacementIsMarked(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "group")
	f.converge(PlanOptions{})
	old := f.name
	f.name += "-renamed"
	f.setInputs("")
	plan := f.plan(f.open(), PlanOptions{}).Plan
	require.Equal(t, []string{group}, plan.Losses())
	require.Equal(t, [2]int{1, 1}, [2]int{plan.Add, plan.Destroy})
	require.Equal(t, []resource.AttributeChange{{Path: "name", Before: old, After: f.name, ForcesReplacement: true}}, plan.Changes[0].Attributes)
}

func TestImportAndUntaint(t *testing.T) {
	t.Parallel()
	for _, engine := range []string{"terraform", openTofu} {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, "group")
			if engine == openTofu {
				f.useOpenTofu()
			}
			f.converge(PlanOptions{})
			id := f.state().Objects[0].ID
			f.stored = nil

			w := f.open()
			f.plan(w, PlanOptions{})
			_ = requireCode(t, w.Apply(t.Context()), resource.CodeExists)
			_ = requireCode(t, w.Import(t.Context(), group, "sg-0123456789abcdef0"), cloud.CodeObjectNotFound)
			_ = requireCode(t, w.Import(t.Context(), group, "-version"), cloud.CodeObjectNotFound)
			require.NoError(t, w.Import(t.Context(), group, id))
			require.Equal(t, id, f.state().Objects[0].ID)

			f.stored = []byte(strings.ReplaceAll(string(f.stored), `"schema_version"`, `"status": "tainted", "schema_version"`))
			require.True(t, f.state().Objects[0].Tainted)
			require.NoError(t, w.Untaint(t.Context(), group))
			require.False(t, f.state().Objects[0].Tainted)
			require.Empty(t, f.plan(w, PlanOptions{}).Plan.Losses())
		})
	}
}

func TestTypeThatOnlyTheStateHoldsIsDestroyed(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "group")
	f.converge(PlanOptions{})
	f.options.Files = map[string][]byte{"versions.tf": f.options.Files["versions.tf"]}
	require.Equal(t, []string{group}, f.converge(PlanOptions{}).Plan.Losses())
	require.Empty(t, f.state().Objects)
	require.NotContains(t, f.log(), "without the fast path")
}

func TestBlueprintsBackendIsOverridden(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "group")
	f.options.Files["backend.tf"] = []byte("terraform {\n  backend \"local\" {}\n}\n")
	f.converge(PlanOptions{})
	require.Len(t, f.state().Objects, 1)
}

func TestMissingSchemaFallsBackToTheWholeOne(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "group")
	f.converge(PlanOptions{})
	f.options.Files = map[string][]byte{"versions.tf": f.options.Files["versions.tf"]}
	w := f.open()
	w.options.StateTypes = nil
	require.Equal(t, []string{group}, f.plan(w, PlanOptions{}).Plan.Losses())
	require.Equal(t, 1, strings.Count(f.log(), "warn Running without the fast path"))
}

func TestMuchOutputAndHugeLines(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "group")
	f.options.Provisioners = true
	f.options.Files["loud.tf"] = fmt.Appendf(nil, `
resource "terraform_data" "loud" {
  provisioner "local-exec" {
    command = "seq 5000; echo key=$AWS_SECRET_ACCESS_KEY"
  }
}
check "huge" {
  assert {
    condition     = var.name == ""
    error_message = "%s"
  }
}`, strings.Repeat("é", 100_000))
	f.converge(PlanOptions{})
	require.Contains(t, f.log(), "(local-exec): 5000\n")
	require.Contains(t, f.log(), "key=[hidden]")
	require.Contains(t, f.log(), "more bytes cut)")
	for _, line := range f.lines {
		require.Less(t, len(line), maxLine+100)
	}
}

func TestAPlanListsWhatRunsACommand(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "group")
	f.options.Files["call.tf"] = []byte(`
module "jobs" {
  source   = "./jobs"
  for_each = toset(["a.b"])
}`)
	f.options.Files["jobs/main.tf"] = []byte(`
resource "terraform_data" "record" { input = 1 }
resource "terraform_data" "migrate" {
  count = 1
  provisioner "local-exec" { command = "true" }
}`)
	planned := f.plan(f.open(), PlanOptions{}).Plan
	require.ElementsMatch(t, []string{group, `module.jobs["a.b"].terraform_data.migrate[0]`}, planned.Addresses(resource.Create))
}

func TestChildrenInheritAlmostNothing(t *testing.T) {
	t.Setenv("VAULT_TOKEN", "of-the-worker")
	t.Setenv("AWS_PROFILE", "of-the-worker")
	f := newFixture(t, "group")
	f.options.Files["env.tf"] = []byte(`
resource "terraform_data" "env" {
  provisioner "local-exec" {
    command = "env"
  }
}`)
	f.converge(PlanOptions{})
	require.Contains(t, f.log(), "AWS_EC2_METADATA_DISABLED=true")
	require.Contains(t, f.log(), "CHECKPOINT_DISABLE=1")
	require.NotContains(t, f.log(), "of-the-worker")
}

func TestWarmLeavesTheFirstRunNothingToCompute(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "group")
	engine, err := NewEngine(t.Context(), f.settings)
	require.NoError(t, err)
	require.NoError(t, engine.Warm(t.Context(), f.options.Files, f.configured().Provider))
	cache := listing(t, filepath.Join(f.settings.DataDir, "providers"))
	left, err := os.ReadDir(engine.workDir)
	require.NoError(t, err)
	require.Empty(t, left)

	w, err := engine.Open(t.Context(), f.configured())
	require.NoError(t, err)
	defer func() { require.NoError(t, w.Close()) }()
	w.UseCredentials(fixed(f.keys))
	f.plan(w, PlanOptions{})
	require.NotContains(t, f.log(), "without the fast path")
	require.Equal(t, cache, listing(t, filepath.Join(f.settings.DataDir, "providers")))
}
