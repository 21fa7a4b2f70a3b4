package worker

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/worker/internal/mask"
	"github.com/rigger/rigger/worker/internal/scan"
	"github.com/rigger/rigger/worker/internal/terraform"
)

// scan returns the scanners' answers to the plan, for the gate.
func (p *proposal) scan(ctx context.Context) []resource.ScanResult {
	if len(p.scanners) == 0 || !p.Run.Scanned(&p.planned.Plan) {
		return nil
	}
	job := scan.Job{
		Plan:     scan.NewPlan(p.planned.Raw, p.planned.Plan.Changes, p.texts()),
		Resource: p.outcome(),
		Rules:    p.engine.Confinement(),
	}
	began := time.Now()
	scans := job.Run(ctx, p.scanners)
	p.runLog.Infof("Scanning with %s took %.1f s.", namesOf(p.scanners), time.Since(began).Seconds())
	return scans
}

// texts tells the run's secrets from what its readers know.
func (p *proposal) texts() scan.Texts {
	var inputs mask.Mask
	inputs.Add(p.secretInputs...)
	plain := mask.Values(p.wanted.Inputs)
	return scan.Texts{
		// A short secret may stand within another text by chance, so it counts only as the whole of one.
		Secret: func(text string) bool { return inputs.Hide(text) != text || p.runLog.Secrets.Hide(text) == mask.Hidden },
		Public: func(text string) bool {
			for _, code := range p.blueprint.Files {
				if bytes.Contains(code, []byte(strconv.Quote(text))) {
					return true
				}
			}
			return slices.Contains(plain, text)
		},
	}
}

func namesOf(scanners []config.Scanner) string {
	var names []string
	for _, scanner := range scanners {
		names = append(names, scanner.Name)
	}
	return strings.Join(names, ", ")
}

// CheckScanners has each scanner answer a small plan, confined as in a run.
func CheckScanners(ctx context.Context, cfg *config.Config, scanners []config.Scanner) (string, error) {
	if len(scanners) == 0 {
		return "there are none", nil
	}
	engine, err := terraform.NewEngine(ctx, cfg.Engine, cfg.PrivateFiles()...)
	if err != nil {
		return "", resource.Errorf(resource.CodeUnavailable, "They cannot be tried until the engine starts.")
	}
	var failures []string
	for _, scanner := range scanners {
		if err := scan.Try(ctx, engine.Confinement(), scanner); err != nil {
			failures = append(failures, fmt.Sprintf("%s gave no answer: %v.", scanner.Name, err))
		}
	}
	if failures != nil {
		return "", resource.Errorf(resource.CodeScanFailed, "%s", strings.Join(failures, "\n")).
			WithHint("Install the program on every worker, and list what else it reads under engine.readable_paths.")
	}
	return "SARIF comes from " + namesOf(scanners), nil
}
