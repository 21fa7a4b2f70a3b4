package main

import (
	"context"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/google/uuid"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/blueprint"
	"github.com/rigger/rigger/sandbox"
)

// engines are the programs that the baseline chooses from.
var engines = []string{"terraform", "tofu"}

// ciJob is the baseline: the commands of the usual pipeline.
var ciJob = []string{"init", "fmt", "validate", "apply"}

const providerBlock = `provider "aws" {
  region              = %q
  allowed_account_ids = [%q]
  s3_use_path_style   = true

  default_tags {
    tags = {
      "bench:id"    = %q
      "bench:owner" = %q
    }
  }
}
`

// plainJob is a blueprint's module in a folder of its own, for an engine to run without Rigger. It has every
// advantage that a pipeline can have: the provider is on disk, the state is a local file, the credentials are at
// hand, and there is no runner to wait for and no repository to check out.
type plainJob struct {
	rig *rig
	// engine is one of engines.
	engine, dir string
}

// newPlainJob lays out what a request asks for. more adds files by name, such as import blocks.
func (r *rig) newPlainJob(engine string, request client.Request, more map[string][]byte) (*plainJob, error) {
	catalog, err := blueprint.LoadCatalog("")
	if err != nil {
		return nil, err
	}
	if request.Blueprint == "" {
		request.Blueprint = "aws-ec2"
	}
	b, err := catalog.Get(request.Blueprint)
	if err != nil {
		return nil, err
	}
	inputs, err := b.Validate(request.Inputs)
	if err != nil {
		return nil, err
	}
	id, files := uuid.NewString(), maps.Clone(b.Files)
	files[blueprint.TFVarsFile] = b.TFVars(inputs, blueprint.Reserved{Name: request.Name, ResourceID: id})
	files["provider.tf"] = fmt.Appendf(nil, providerBlock, request.Region, sandbox.AccountID, id, request.Owner)
	maps.Copy(files, more)
	return r.layOut(engine, files)
}

func (r *rig) layOut(engine string, files map[string][]byte) (_ *plainJob, err error) {
	job := &plainJob{rig: r, engine: engine}
	job.dir, err = os.MkdirTemp(r.session.dir, "plain-")
	if err != nil {
		return nil, err
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(job.dir, name), content, 0o600); err != nil {
			return nil, err
		}
	}
	return job, nil
}

// run runs any of init, fmt, validate, plan and apply in turn. The CPU includes the provider's.
func (j *plainJob) run(ctx context.Context, commands ...string) (total cost, err error) {
	flags := map[string][]string{
		"init":  {"-input=false"},
		"plan":  {"-input=false"},
		"apply": {"-input=false", "-auto-approve"},
	}
	for _, command := range commands {
		spent, err := j.exec(ctx, append([]string{command}, flags[command]...)...)
		if err != nil {
			return total, err
		}
		total = cost{total.wall + spent.wall, total.cpu + spent.cpu}
	}
	return total, nil
}

// exec runs the engine once, with any arguments.
func (j *plainJob) exec(ctx context.Context, args ...string) (cost, error) {
	return j.rig.pipeline(ctx, j.dir, j.rig.Tools.Bin(j.engine), args...)
}

// pipeline runs a program in dir as a CI job would, with the cloud's credentials and the providers at hand.
func (r *rig) pipeline(ctx context.Context, dir, program string, args ...string) (cost, error) {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env = dir, r.Tools.Env(dir,
		"AWS_EC2_METADATA_DISABLED=true", "CHECKPOINT_DISABLE=1", "TF_IN_AUTOMATION=1",
		"TF_CLI_ARGS_init=-plugin-dir="+r.Tools.Plugins(),
		"AWS_ACCESS_KEY_ID="+r.AWS.AccessKeyID, "AWS_SECRET_ACCESS_KEY="+r.AWS.SecretAccessKey,
		"AWS_ENDPOINT_URL="+r.AWS.Endpoint, "HTTP_PROXY="+r.AWS.Endpoint, "HTTPS_PROXY="+r.AWS.Endpoint)
	// An engine that is killed leaves its provider behind.
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, time.Minute
	began := time.Now()
	if out, err := cmd.CombinedOutput(); err != nil {
		return cost{}, fmt.Errorf("%s %s: %w\n%s", filepath.Base(program), args[0], err, out)
	}
	return cost{time.Since(began), cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()}, nil
}

// plain runs commands on a new job for a request.
func (r *rig) plain(ctx context.Context, engine string, request client.Request, commands ...string) (cost, error) {
	job, err := r.newPlainJob(engine, request, nil)
	if err != nil {
		return cost{}, err
	}
	return job.run(ctx, commands...)
}

// baselineEngine returns the faster engine. Unless -baseline or the create benchmark has settled that, it times a
// plan with each, after one that brings the provider into the page cache and wakes moto.
func (r *rig) baselineEngine(ctx context.Context) (string, error) {
	if r.session.engine != "" {
		return r.session.engine, nil
	}
	took := map[string]time.Duration{}
	for _, engine := range append([]string{engines[0]}, engines...) {
		spent, err := r.plain(ctx, engine, instance("sample"), "init", "plan")
		if err != nil {
			return "", err
		}
		took[engine] = spent.wall
	}
	r.session.chooseEngine(took)
	return r.session.engine, nil
}

func (s *session) chooseEngine(took map[string]time.Duration) {
	s.engine = ""
	for engine := range took {
		if s.engine == "" || took[engine] < took[s.engine] {
			s.engine = engine
		}
	}
	log.Printf("The baseline is %s: %v", s.engine, took)
}
