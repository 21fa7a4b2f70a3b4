package sandbox

import (
	"context"
	"fmt"
	"slices"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/yaml"
	"github.com/rigger/rigger/sandbox/process"
)

// StartAPI starts an API process and waits until it is ready. Close stops it, unless the caller has.
// adjust, if not nil, changes a copy of the configuration for this process alone: beside a running API it needs
// another address, such as one from FreeAddress.
func (s *Sandbox) StartAPI(ctx context.Context, adjust func(*config.Config)) (*process.Process, error) {
	api, c, err := s.startRole("api", adjust)
	if err != nil {
		return nil, err
	}
	return api, api.Await(ctx, answers("http://"+c.API.Listen+"/readyz"))
}

// StartWorker starts a worker process, with adjust as in StartAPI.
func (s *Sandbox) StartWorker(adjust func(*config.Config)) (*process.Process, error) {
	worker, _, err := s.startRole("worker", adjust)
	return worker, err
}

func (s *Sandbox) migrate(ctx context.Context) error {
	if _, err := process.Output(ctx, s.rigger("migrate", "--config", s.ConfigFile)); err != nil {
		return err
	}
	s.Tokens = map[string]string{}
	for _, caller := range []struct{ key, user, group string }{
		{"admin", "user:default/admin", administrators},
		{"team-a", "user:default/team-a-member", "group:default/team-a"},
		{"team-b", "user:default/team-b-member", "group:default/team-b"},
	} {
		token, err := process.Output(ctx,
			s.rigger("token", "bootstrap", "--config", s.ConfigFile, "--user", caller.user, "--group", caller.group))
		if err != nil {
			return err
		}
		s.Tokens[caller.key] = token
	}
	return nil
}

func (s *Sandbox) startRigger(ctx context.Context) (err error) {
	if s.options.Pools {
		return s.startPools(ctx)
	}
	if s.options.ServicesOnly {
		return nil
	}
	s.say("Starting the API and a worker")
	s.Worker, err = s.StartWorker(nil)
	if err != nil {
		return err
	}
	s.API, err = s.StartAPI(ctx, nil)
	return err
}

func (s *Sandbox) rigger(args ...string) process.Spec {
	home := s.folder.path(runFolder)
	return process.Spec{Path: s.options.Executable, Args: args, Dir: home, Env: s.Tools.Env(home)}
}

func (s *Sandbox) startRole(role string, adjust func(*config.Config)) (*process.Process, *config.Config, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	name := role
	for n := 2; exists(s.folder.path(runFolder, name+".log")); n++ {
		name = fmt.Sprintf("%s-%d", role, n)
	}
	c, file := s.Config, s.ConfigFile
	if adjust != nil {
		var err error
		c, err = cloneConfig(c)
		if err != nil {
			return nil, nil, err
		}
		adjust(c)
		file = s.folder.path(runFolder, name+".yaml")
		if err := writeConfig(file, c); err != nil {
			return nil, nil, err
		}
	}
	child, err := s.startChild(name, s.rigger(role, "--config", file))
	return child, c, err
}

// startChild starts a process that Close stops. The caller holds the lock.
func (s *Sandbox) startChild(name string, spec process.Spec) (*process.Process, error) {
	spec.Log = s.folder.path(runFolder, name+".log")
	child, err := process.Start(spec)
	if err == nil {
		s.children = append(s.children, child)
	}
	return child, err
}

func (s *Sandbox) started() []*process.Process {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.children)
}

func cloneConfig(c *config.Config) (*config.Config, error) {
	text, err := yaml.Marshal(c, 4)
	if err != nil {
		return nil, err
	}
	clone := &config.Config{}
	return clone, yaml.Reread(text, clone)
}
