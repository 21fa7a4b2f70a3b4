package main

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/service/seal"
	"github.com/rigger/rigger/internal/vault"
	"github.com/rigger/rigger/sandbox"
)

func init() { benchmarks["trial"] = trial }

const trialTarget = 30 * time.Second

// todaysRules pass every seeded resource.
const todaysRules = `
rules:
  - {name: no-metal, effect: deny, message: No., when: 'resource.instance_type.contains(".metal")'}
  - name: no-open-ingress
    effect: deny
    message: No.
    when: >
      plan.objects.exists(o, o.action != "none" && o.type == "aws_security_group" &&
        o.values.?ingress.orValue([]).exists(r, "0.0.0.0/0" in r.cidr_blocks))
  - name: freeze
    effect: deny
    message: No.
    when: '!("group:default/on-call" in request.groups) && now > timestamp("2099-12-20T00:00:00Z")'
`

// proposedRules follow those. Every resource breaks one rule and one guardrail, which is the most work.
const proposedRules = `
  - name: monitored
    effect: review
    message: No.
    when: plan.objects.exists(o, o.action != "none" && o.type == "aws_instance" && o.values.?monitoring.orValue(false) != true)
  - {name: small-disks, effect: deny, message: No., when: 'resource.inputs.?disk_size.orValue(0) > 500'}
defaults:
  regions: [us-east-1]
  instance_types: [m5.*]
  approval_above_usd: 200
  inputs: {ingress.cidr_blocks: [10.*]}
`

// trial holds copies of one real resource, each with its state under a data key of its own, against a file.
func trial(ctx context.Context, s *session) ([]row, error) {
	size := s.size(10_000, 1000)
	today, err := proposal(s, todaysRules)
	if err != nil {
		return nil, err
	}
	proposed, err := proposal(s, todaysRules+proposedRules)
	if err != nil {
		return nil, err
	}
	r, err := s.start(ctx, sandbox.Options{Configure: func(_ *sandbox.Sandbox, c *config.Config) {
		c.Rules = today.Policy.Rules
	}})
	if err != nil {
		return nil, err
	}
	defer r.Close()
	run, err := r.do(ctx, instance("original"))
	if err != nil {
		return nil, err
	}
	// Without a worker, nothing can start Terraform.
	r.Worker.Stop(syscall.SIGTERM, time.Minute)
	if err := seed(ctx, r.DatabaseURL, run, size-1); err != nil {
		return nil, err
	}
	if err := r.seedStates(ctx, run.ResourceID); err != nil {
		return nil, fmt.Errorf("seeding states: %w", err)
	}
	tried, err := r.timeTrial(ctx, proposed, size)
	if err != nil {
		return nil, err
	}
	asked, err := r.timeCompliance(ctx, size)
	return append([]row{tried}, asked...), err
}

func proposal(s *session, text string) (*config.Proposal, error) {
	path := filepath.Join(s.dir, "proposal.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		return nil, err
	}
	return config.LoadProposal(path)
}

func (r *rig) timeTrial(ctx context.Context, proposed *config.Proposal, size int) (row, error) {
	before, began := cpuTime(r.API.PID()), time.Now()
	found, err := r.admin.TryGuardrails(ctx, proposed.Settings)
	took, cpu := time.Since(began), cpuTime(r.API.PID())-before
	if err != nil {
		return row{}, err
	}
	if found.Denied != size || found.New != 2*size {
		return row{}, fmt.Errorf("%d were denied, with %d new breaches, such as %v", found.Denied, found.New,
			found.Items[:min(1, len(found.Items))])
	}
	return row{
		measure: fmt.Sprintf("Trying a file against %d resources", size), rigger: span(took),
		result: span(cpu) + " of the API's CPU", target: "under " + span(trialTarget), met: took < trialTarget,
	}, nil
}

func (r *rig) timeCompliance(ctx context.Context, size int) ([]row, error) {
	began := time.Now()
	for pending := size; pending > 0; {
		report, err := r.member.Compliance(ctx, client.ComplianceFilter{}, "")
		if err != nil {
			return nil, err
		}
		pending = report.Pending
	}
	first := time.Since(began)
	var later []time.Duration
	for range 100 {
		// The pauses let some calls look for changed resources.
		time.Sleep(100 * time.Millisecond)
		began = time.Now()
		if _, err := r.member.Compliance(ctx, client.ComplianceFilter{}, ""); err != nil {
			return nil, err
		}
		later = append(later, time.Since(began))
	}
	return []row{
		{measure: "Their compliance, the first time", rigger: span(first)},
		{measure: "Their compliance, asked again", rigger: span(median(later)), result: "p99 " + span(percentile(later, 99))},
	}, nil
}

// seedStates gives every other resource a copy of one's state, with its own id and owner in the tags.
func (r *rig) seedStates(ctx context.Context, originalID string) error {
	cfg, err := config.Load(r.ConfigFile)
	if err != nil {
		return err
	}
	secrets, err := vault.New(cfg.Vault, cfg.API.VaultAuth, slog.Default())
	if err != nil {
		return err
	}
	defer secrets.Close()
	db, err := pgxpool.New(ctx, r.DatabaseURL)
	if err != nil {
		return err
	}
	defer db.Close()
	var sealed []byte
	var ids, owners []string
	err = db.QueryRow(ctx, `
		SELECT (SELECT sealed FROM states WHERE resource_id = $1 ORDER BY version DESC LIMIT 1),
			array_agg(id::text), array_agg(owner) FROM resources WHERE id <> $1`, originalID).Scan(&sealed, &ids, &owners)
	if err != nil {
		return err
	}
	original, err := secrets.Open(ctx, sealed, seal.StateContext(originalID))
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(4)
	for i, id := range ids {
		group.Go(func() error {
			state := bytes.ReplaceAll(original, []byte(originalID), []byte(id))
			state = bytes.ReplaceAll(state, []byte(owner), []byte(owners[i]))
			sealed, err := secrets.Seal(ctx, state, seal.StateContext(id))
			if err != nil {
				return err
			}
			_, err = db.Exec(ctx, `
				INSERT INTO states (resource_id, version, serial, size, source, run_id, sealed)
				VALUES ($1, 1, 1, $2, 'terraform', '', $3)`, id, len(state), sealed)
			return err
		})
	}
	return group.Wait()
}
