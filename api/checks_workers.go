package api

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/probe"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service"
	"github.com/rigger/rigger/internal/service/access"
)

// checkWorkers fails only once a run waits in vain, since doctor is also run before the first worker is started.
func checkWorkers(ctx context.Context, svc *service.Service) (string, error) {
	force, err := svc.Pools.Workforce(ctx, access.System("doctor"))
	if err != nil {
		return "", &probe.Warning{Message: "They cannot be listed without the database."}
	}
	if force.Stranded.Waiting > 0 {
		return "", resource.Errorf(force.Cause.Code, "Runs that no worker can take: %d. %s",
			force.Stranded.Waiting, force.Cause.Message).WithHint("%s", force.Cause.Hint)
	}
	if len(force.Unserved) > 0 {
		return "", &probe.Warning{
			Message: fmt.Sprintf("No worker is present for %s.", strings.Join(force.Unserved, ", ")),
			Hint:    "Start one whose file has a role for each. Requests wait until then.",
		}
	}
	workers := slices.Clone(force.Workers)
	for _, pool := range force.Pools {
		workers = append(workers, pool.Workers...)
	}
	workers = slices.DeleteFunc(workers, func(w resource.Worker) bool { return !w.Present })
	return fmt.Sprintf("%d present, and every account has one", len(workers)), cmp.Or(
		warnOf(workers, func(w resource.Worker) bool { return w.OldToken },
			"These use a token that is about to end: %s.", "Give them the one that rigger pool rotate printed."),
		warnOf(workers, func(w resource.Worker) bool { return w.Unconfined != "" },
			"These do not fully confine their runs: %s.", "Run rigger doctor --only worker there."))
}

// warnOf names the hosts of the workers that have a fault, if any has.
func warnOf(workers []resource.Worker, faulty func(resource.Worker) bool, format, hint string) error {
	var hosts []string
	for _, worker := range workers {
		if faulty(worker) {
			hosts = append(hosts, worker.Host)
		}
	}
	if hosts == nil {
		return nil
	}
	return &probe.Warning{Message: fmt.Sprintf(format, strings.Join(hosts, ", ")), Hint: hint}
}
