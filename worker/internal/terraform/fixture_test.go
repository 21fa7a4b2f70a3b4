package terraform

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/cloud"
	amazon "github.com/rigger/rigger/internal/cloud/aws"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/statefile"
	"github.com/rigger/rigger/sandbox"
	"github.com/rigger/rigger/sandbox/faultproxy"
	"github.com/rigger/rigger/sandbox/sandboxtest"
	"github.com/rigger/rigger/worker/internal/provider"
	"github.com/rigger/rigger/worker/internal/tfstate"
)

const (
	region    = "us-east-1"
	awsSource = "registry.terraform.io/hashicorp/aws"
	patience  = 2 * time.Minute
	tick      = 20 * time.Millisecond
	// cacheVariable names the provider cache that all tests share, so that the schema is fetched once.
	cacheVariable = "RIGGER_TEST_CACHE"
)

var dialect = amazon.New(config.AWS{}, nil).Dialect()

func TestMain(m *testing.M) {
	if os.Getenv(workerVariable) != "" {
		actAsWorker()
		return
	}
	dir, err := os.MkdirTemp("", "provider-cache-")
	if err = errors.Join(err, os.Setenv(cacheVariable, dir)); err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	m.Run()
}

// fixture is one resource: its stored state, its log and its own fault proxy in front of moto.
type fixture struct {
	t         testing.TB
	name      string
	settings  config.Engine
	options   Options
	aws       config.AWS
	accountID string
	moto      *sandbox.AWS
	keys      aws.Credentials
	proxy     *faultproxy.Proxy

	mu        sync.Mutex
	stored    []byte
	saveError error
	lines     []string
}

func newFixture(t testing.TB, module string) *fixture {
	t.Helper()
	engines := sandboxtest.Tools(t).Hurried()
	f := &fixture{
		t: t, name: "group-" + rand.Text(), aws: config.AWS{MaxRetries: 1}, accountID: sandbox.AccountID,
		settings: config.Engine{Name: "terraform", Path: engines.Bin("terraform"), PluginDir: engines.Plugins(), DataDir: t.TempDir()},
	}
	f.settings.ReadablePaths = []string{string(sandboxtest.Tools(t))}
	backend, err := tfstate.Serve(f.load, f.save)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, backend.Close()) })
	f.options = Options{
		Label: f.name, Blueprint: "v2", Files: map[string][]byte{},
		Backend: Backend{Address: backend.Address, Password: backend.Password}, Log: f.record,
	}
	f.useCloud(sandboxtest.SharedAWS(t))
	for _, name := range []string{"main.tf", "versions.tf"} {
		f.options.Files[name], err = os.ReadFile(filepath.Join("testdata", module, name))
		require.NoError(t, err)
	}
	if module == "group" {
		f.setInputs("")
	}
	return f
}

func (f *fixture) useCloud(moto *sandbox.AWS) {
	f.moto, f.proxy = moto, sandboxtest.Proxy(f.t, moto.Endpoint)
	f.keys = moto.RiggerKeys()
	f.aws.Endpoint = f.proxy.URL
}

// configured returns the options, with the provider as the fixture's fields have it now.
func (f *fixture) configured() Options {
	options := f.options
	target := cloud.Target{AccountID: f.accountID, Region: region}
	options.Provider = amazon.New(f.aws, nil).Provider(target, cloud.Labels{ResourceID: f.options.Label, Owner: "team-a"})
	return options
}

func (f *fixture) useOpenTofu() {
	f.settings.Name, f.settings.Path = openTofu, sandboxtest.Tools(f.t).Hurried().Bin("tofu")
}

// setInputs writes the group's name and further lines of terraform.tfvars.
func (f *fixture) setInputs(lines string) {
	f.options.Files["terraform.tfvars"] = []byte(`name = "` + f.name + "\"\n" + lines + "\n")
}

func newTestEngine(ctx context.Context, settings config.Engine) (*Engine, error) {
	engine, err := NewEngine(ctx, settings)
	if err == nil {
		engine.cache = provider.NewCache(os.Getenv(cacheVariable))
	}
	return engine, err
}

func (f *fixture) engine() *Engine {
	engine, err := newTestEngine(f.t.Context(), f.settings)
	require.NoError(f.t, err)
	return engine
}

func (f *fixture) open() *Workspace {
	f.t.Helper()
	f.options.StateTypes, f.options.StateProviders = f.state().Types, f.state().Providers
	w, err := f.engine().Open(f.t.Context(), f.configured())
	require.NoError(f.t, err)
	f.t.Cleanup(func() { require.NoError(f.t, w.Close()) })
	w.UseCredentials(fixed(f.keys))
	return w
}

// fixed returns credentials that are never renewed.
func fixed(keys aws.Credentials) cloud.Credentials {
	return func() (cloud.Keys, error) { return amazon.Variables(keys), nil }
}

func (f *fixture) plan(w *Workspace, options PlanOptions) *PlanResult {
	f.t.Helper()
	result, err := w.Plan(f.t.Context(), options)
	require.NoError(f.t, err, f.log())
	return result
}

// converge is a whole run in a workspace of its own.
func (f *fixture) converge(options PlanOptions) *PlanResult {
	f.t.Helper()
	w := f.open()
	result := f.plan(w, options)
	require.NoError(f.t, w.Apply(f.t.Context()), f.log())
	require.NoError(f.t, w.Close())
	return result
}

func (f *fixture) ec2() *ec2.Client { return ec2.NewFromConfig(actingAs(f.moto, f.keys)) }

func actingAs(moto *sandbox.AWS, keys aws.Credentials) aws.Config {
	settings := moto.SDK(region)
	settings.Credentials = credentials.StaticCredentialsProvider{Value: keys}
	return settings
}

func (f *fixture) load(context.Context) ([]byte, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.stored, nil
}

func (f *fixture) save(_ context.Context, state []byte) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.saveError == nil {
		f.stored = state
	}
	return f.saveError
}

func (f *fixture) rawState() []byte {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.stored
}

func (f *fixture) state() *statefile.State {
	state, err := statefile.Read(f.rawState())
	require.NoError(f.t, err)
	return state
}

func (f *fixture) record(level, text string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.lines = append(f.lines, level+" "+text)
}

func (f *fixture) log() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return strings.Join(f.lines, "\n")
}

func await(t testing.TB, event <-chan struct{}) {
	t.Helper()
	select {
	case <-event:
	case <-time.After(patience):
		require.FailNow(t, "the awaited call never came")
	}
}

func requireCode(t testing.TB, err error, code string) *resource.Error {
	t.Helper()
	var known *resource.Error
	require.ErrorAs(t, err, &known)
	require.Equal(t, code, known.Code, known.Message)
	require.NotEmpty(t, known.Hint)
	return known
}

// eachPath runs a test with the fast path and without it.
func eachPath(t *testing.T, module string, test func(*testing.T, *fixture)) {
	for name, plain := range map[string]bool{"fast": false, "plain": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, module)
			f.settings.DisableFastPath = plain
			test(t, f)
		})
	}
}
