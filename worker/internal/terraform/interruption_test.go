package terraform

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/cloud"
	amazon "github.com/rigger/rigger/internal/cloud/aws"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/statefile"
	"github.com/rigger/rigger/sandbox/faultproxy"
	"github.com/rigger/rigger/worker/internal/tfstate"
)

func TestCancelSavesWhatWasCreated(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "instance")
	w := f.open()
	f.plan(w, PlanOptions{})
	waiting := f.proxy.Inject(faultproxy.Action("DescribeInstances"), faultproxy.HoldRequest(), faultproxy.Always)
	ctx, cancel := context.WithCancel(t.Context())
	applied := make(chan error)
	go func() { applied <- w.Apply(ctx) }()
	await(t, waiting.Hit())
	cancel()
	err := <-applied
	require.ErrorIs(t, err, context.Canceled)
	require.NotErrorIs(t, err, context.DeadlineExceeded)
	waiting.Remove()

	instance := f.state().Objects[0]
	require.Equal(t, "aws_instance.this", instance.Address)
	require.True(t, instance.Tainted)
	require.NoError(t, w.Untaint(t.Context(), instance.Address))
	require.Empty(t, f.plan(w, PlanOptions{}).Plan.Losses())
}

func TestKillStopsEverythingAtOnce(t *testing.T) {
	t.Parallel()
	eachPath(t, "group", func(t *testing.T, f *fixture) {
		held := f.proxy.Inject(faultproxy.Action("GetCallerIdentity"), faultproxy.HoldRequest(), faultproxy.Always)
		w := f.open()
		planned := make(chan error)
		go func() {
			_, err := w.Plan(t.Context(), PlanOptions{})
			planned <- err
		}()
		await(t, held.Hit())
		require.GreaterOrEqual(t, len(w.dir.group().Processes()), 2, "Terraform and the provider")
		w.Kill()
		require.ErrorIs(t, <-planned, ErrKilled)
		require.Eventually(t, func() bool { return len(w.dir.group().Processes()) == 0 }, patience, tick)
		require.ErrorIs(t, w.Untaint(t.Context(), group), ErrKilled)
	})
}

func TestDeadProviderIsAPassingFault(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "group")
	held := f.proxy.Inject(faultproxy.Action("CreateSecurityGroup"), faultproxy.HoldRequest(), 1)
	w := f.open()
	f.plan(w, PlanOptions{})
	running, err := os.FindProcess(w.providers[awsSource].proxy.PID())
	require.NoError(t, err)
	applied := make(chan error)
	go func() { applied <- w.Apply(t.Context()) }()
	await(t, held.Hit())
	require.NoError(t, running.Kill())
	require.True(t, requireCode(t, <-applied, CodeCrashed).Temporary)

	f.plan(w, PlanOptions{})
	require.NoError(t, w.Apply(t.Context()))
}

func TestUnreadableStateIsNotTakenForNone(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "group")
	backend, err := tfstate.Serve(func(context.Context) ([]byte, error) {
		return nil, resource.Errorf(resource.CodeConflict, "The lease is lost.")
	}, f.save)
	require.NoError(t, err)
	defer func() { require.NoError(t, backend.Close()) }()
	f.options.Backend = Backend{Address: backend.Address, Password: backend.Password}
	for range 2 {
		_, err = f.open().Plan(t.Context(), PlanOptions{})
		require.True(t, requireCode(t, err, CodeStateUnavailable).Temporary)
		f.useOpenTofu()
	}
}

func TestFailedUploadSurvivesUntilItIsDiscarded(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "group")
	f.saveError = resource.Errorf(resource.CodeConflict, "The lease is lost.")
	w := f.open()
	f.plan(w, PlanOptions{})
	_ = requireCode(t, w.Apply(t.Context()), CodeStateUnavailable)
	errored, err := w.ErroredState()
	require.NoError(t, err)
	state, err := statefile.Read(errored)
	require.NoError(t, err)
	require.Len(t, state.Objects, 1)
	_, err = w.Plan(t.Context(), PlanOptions{})
	_ = requireCode(t, err, CodeStateUnavailable)

	orphans, err := f.engine().Orphans()
	require.NoError(t, err)
	require.Empty(t, orphans, "the workspace is still in use")

	require.NoError(t, w.Close())
	require.NoFileExists(t, filepath.Join(w.dir.module(), planFile))
	orphans, err = f.engine().Orphans()
	require.NoError(t, err)
	require.Len(t, orphans, 1)
	require.Equal(t, []string{f.name, "v2"}, []string{orphans[0].Label, orphans[0].Blueprint})
	require.Equal(t, errored, orphans[0].State)
	require.NoError(t, orphans[0].Discard())
	require.NoDirExists(t, string(w.dir))
}

// workerVariable makes the test binary act as a worker that plans the job on its standard input.
const workerVariable = "RIGGER_TEST_WORKER"

type job struct {
	Settings    config.Engine
	Files       map[string][]byte
	AccountID   string
	Endpoint    string
	Backend     Backend
	Credentials aws.Credentials
}

func actAsWorker() {
	must := func(err error) {
		if err != nil {
			panic(err)
		}
	}
	var j job
	must(json.NewDecoder(os.Stdin).Decode(&j))
	engine, err := newTestEngine(context.Background(), j.Settings)
	must(err)
	own := amazon.New(config.AWS{Endpoint: j.Endpoint}, nil).Provider(cloud.Target{AccountID: j.AccountID, Region: region}, cloud.Labels{})
	w, err := engine.Open(context.Background(), Options{Files: j.Files, Provider: own, Backend: j.Backend})
	must(err)
	w.UseCredentials(fixed(j.Credentials))
	_, err = w.Plan(context.Background(), PlanOptions{})
	must(err)
}

func TestKilledWorkerLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	eachPath(t, "group", func(t *testing.T, f *fixture) {
		held := f.proxy.Inject(faultproxy.Action("GetCallerIdentity"), faultproxy.HoldRequest(), faultproxy.Always)
		input, err := json.Marshal(job{f.settings, f.options.Files, f.accountID, f.aws.Endpoint, f.options.Backend, f.keys})
		require.NoError(t, err)
		worker := exec.CommandContext(t.Context(), os.Args[0])
		worker.Env, worker.Stdin, worker.Stderr = append(os.Environ(), workerVariable+"=1"), strings.NewReader(string(input)), os.Stderr
		require.NoError(t, worker.Start())
		await(t, held.Hit())

		dirs, err := filepath.Glob(filepath.Join(f.settings.DataDir, "work", "*"))
		require.NoError(t, err)
		require.Len(t, dirs, 1)
		dir := directory(dirs[0])
		f.engine()
		pids := dir.group().Processes()
		require.GreaterOrEqual(t, len(pids), 2, "another worker's start leaves a live workspace alone")

		require.NoError(t, worker.Process.Kill())
		require.Error(t, worker.Wait())
		require.Eventually(t, func() bool { return ended(pids) }, patience, tick, "they die with the worker")
		f.engine()
		require.NoDirExists(t, string(dir))
		require.NoDirExists(t, dir.sockets())
	})
}

// ended counts a zombie as ended: it has no working directory any more.
func ended(pids []int) bool {
	for _, pid := range pids {
		if _, err := os.Readlink(filepath.Join("/proc", strconv.Itoa(pid), "cwd")); err == nil {
			return false
		}
	}
	return true
}
