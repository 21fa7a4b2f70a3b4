// Package survey holds the resources that exist against guardrails: those in force, or proposed ones. It reads records
// and states, and starts no run.
package survey

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/rigger/rigger/internal/compliance"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/policy"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/judge"
	"github.com/rigger/rigger/internal/service/ledger"
	"github.com/rigger/rigger/internal/service/seal"
	"github.com/rigger/rigger/internal/statefile"
	"github.com/rigger/rigger/internal/store"
	"github.com/rigger/rigger/internal/vault"
)

const (
	// chunkSize resources share two queries and one call to Vault.
	chunkSize = 100
	// maxChunksAtOnce leaves connections to the database for requests.
	maxChunksAtOnce = 4
)

// Surveyor keeps nothing of a state but the names of the rules that it breaks, and those only in memory.
type Surveyor struct {
	Config  *config.Config
	Store   *store.Store
	Policy  *policy.Policy
	Secrets *seal.Keeper
	Ledger  *ledger.Ledger
	Judge   *judge.Judge

	register register
	// trying is held during a trial.
	trying sync.Mutex
}

// subject is a resource with the objects in its state.
type subject struct {
	*resource.Resource
	objects []resource.Object
	// unread is why its state could not be read.
	unread *resource.Error
}

// visit calls a function, from several goroutines, for those of some resources that exist.
func (s *Surveyor) visit(ctx context.Context, ids []string, each func(context.Context, subject) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(runtime.GOMAXPROCS(0), maxChunksAtOnce))
	for chunk := range slices.Chunk(ids, chunkSize) {
		group.Go(func() error { return s.visitChunk(ctx, chunk, each) })
	}
	return group.Wait()
}

func (s *Surveyor) visitChunk(ctx context.Context, ids []string, each func(context.Context, subject) error) error {
	resources, err := s.Store.Existing(ctx, ids)
	if err != nil {
		return fmt.Errorf("reading resources: %w", err)
	}
	sealed, err := s.Store.SealedStates(ctx, ids)
	if err != nil {
		return fmt.Errorf("reading states: %w", err)
	}
	opener, err := s.opener(ctx, sealed)
	if err != nil {
		return err
	}
	for _, res := range resources {
		if err := errors.Join(ctx.Err(), each(ctx, s.open(opener, res, sealed[res.ID]))); err != nil {
			return err
		}
	}
	return nil
}

// opener is nil in a process that has no identity in Vault.
func (s *Surveyor) opener(ctx context.Context, sealed map[string][]byte) (*vault.Opener, error) {
	if s.Secrets.Vault == nil {
		return nil, nil
	}
	var envelopes [][]byte
	for _, envelope := range sealed {
		envelopes = append(envelopes, envelope)
	}
	return s.Secrets.Vault.NewOpener(ctx, envelopes)
}

func (s *Surveyor) open(opener *vault.Opener, res *resource.Resource, sealed []byte) subject {
	found := subject{Resource: res}
	switch {
	case sealed == nil:
		return found
	case opener == nil:
		found.unread = resource.Errorf(resource.CodeUnavailable, "The API has no identity in Vault, so it reads no state.")
		return found
	}
	data, err := opener.Open(sealed, seal.StateContext(res.ID))
	if err == nil {
		found.objects, err = statefile.Judged(data, res)
	}
	// A parser's complaint could quote the state.
	if err != nil {
		found.unread = resource.Errorf(vault.CodeUnreadable, "Its state is damaged, or Vault does not decrypt it.")
	}
	return found
}

// examine judges a resource as if it were created now, as it stands.
func (s *Surveyor) examine(ctx context.Context, examiner *compliance.Examiner, found subject) (compliance.Finding, error) {
	wanted, err := s.Ledger.At(ctx, s.Store.Queries, found.Resource, found.Revision)
	if err != nil {
		return unexamined(err)
	}
	wanted.Applied, wanted.Secrets = false, nil
	run := &resource.Run{Action: resource.Apply, CreatedAt: resource.Now()}
	change := judge.Change{Run: run, Existing: &resource.Resource{}, Held: &resource.Resource{}, Wanted: wanted}
	plan := examiner.Creation(wanted, found.objects)
	question, err := s.Judge.QuestionUnder(ctx, s.Store.Queries, examiner.Policy, change, plan)
	if err != nil {
		return unexamined(err)
	}
	finding := examiner.Stands(question)
	if found.unread != nil {
		finding.Breaches = append(finding.Breaches, unknown(found.unread.Message+" Its objects were not judged."))
	}
	return finding, nil
}

// unexamined lets no one resource fail the others, unless its fault may pass.
func unexamined(err error) (compliance.Finding, error) {
	problem, own := errors.AsType[*resource.Error](err)
	if !own || problem.Temporary {
		return compliance.Finding{}, err
	}
	return compliance.Finding{Breaches: []resource.Breach{unknown(problem.Message)}}, nil
}

func unknown(why string) resource.Breach {
	return resource.Breach{Kind: resource.ByState, By: resource.ByState, Effect: resource.EffectUnknown, Message: why}
}

func (s *Surveyor) examinerOf(cfg config.Policy) (*compliance.Examiner, error) {
	return compliance.ForStanding(cfg, s.Config.Forge.Organization)
}
