package api

import (
	"context"
	"encoding/json"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rigger/rigger/api/internal/repo"
	"github.com/rigger/rigger/internal/store"
)

// The pace of polling, for all processes together and whatever the size of the fleet.
const (
	pollPause   = time.Second
	pollsAtOnce = 5
	// readPause follows each poll that leads to a read on GitHub, which alone spends the REST API's hourly allowance.
	readPause = 15 * time.Second
)

// poll looks at the references of the repositories whose turn it is, and has those read in which something moved.
func (s *server) poll(ctx context.Context) error {
	due, err := s.store.ClaimPolls(ctx, s.service.Config.Forge.PollInterval, pollPause, pollsAtOnce)
	if err != nil {
		return err
	}
	var polls errgroup.Group
	for _, last := range due {
		polls.Go(func() error { return s.pollOne(ctx, last) })
	}
	return polls.Wait()
}

func (s *server) pollOne(ctx context.Context, last store.Poll) error {
	var repository repo.Repository
	if err := json.Unmarshal(last.Repository, &repository); err != nil {
		return err
	}
	glance, err := s.forge.Sound(ctx, repository)
	if err != nil {
		return err
	}
	// A forge moves the branch before it calls a pull request merged, so each move is also read at the poll after it.
	moved := glance.Digest != last.Refs
	if !moved && !last.Moved {
		return nil
	}
	news := glance.Pulls || glance.Head != last.Head || glance.Closed != (last.State != "")
	last.Refs, last.Moved = glance.Digest, moved
	if err := s.store.SavePoll(ctx, last, news); err != nil || !news || s.service.Config.Forge.Kind != "github" {
		return err
	}
	return s.store.DelayPolls(ctx, readPause)
}
