package record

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

// Poll looks at the references of the repositories whose turn it is, and has those read in which something moved.
func (k *Keeper) Poll(ctx context.Context) error {
	due, err := k.store.ClaimPolls(ctx, k.service.Config.Forge.PollInterval, pollPause, pollsAtOnce)
	if err != nil {
		return err
	}
	var polls errgroup.Group
	for _, last := range due {
		polls.Go(func() error { return k.pollOne(ctx, last) })
	}
	return polls.Wait()
}

func (k *Keeper) pollOne(ctx context.Context, last store.Poll) error {
	var repository repo.Repository
	if err := json.Unmarshal(last.Repository, &repository); err != nil {
		return err
	}
	glance, err := k.forge.Sound(ctx, repository)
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
	if err := k.store.SavePoll(ctx, last, news); err != nil || !news || k.service.Config.Forge.Kind != "github" {
		return err
	}
	return k.store.DelayPolls(ctx, readPause)
}
