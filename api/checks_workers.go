package api

import (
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
	workers := slices.Clone(force.Workers)
	for _, pool := range force.Pools {
		workers = append(workers, pool.Workers...)
	}
	workers = slices.DeleteFunc(workers, func(w resource.Worker) bool { return !w.Present })
	var warning probe.Warning
	warn := func(names []string, format, hint string) {
		if len(names) > 0 {
			warning.Message = strings.TrimSpace(warning.Message + "\n" + fmt.Sprintf(format, strings.Join(names, ", ")))
			warning.Hint = strings.TrimSpace(warning.Hint + "\n" + hint)
		}
	}
	warn(force.Unserved, "No worker is present for %s.",
		"Start one whose file has a role for each. Requests wait until then.")
	warn(hostsOf(workers, func(w resource.Worker) bool { return w.OldToken }),
		"These use a token that is about to end: %s.", "Give them the one that rigger pool rotate printed.")
	warn(hostsOf(workers, func(w resource.Worker) bool { return w.Unconfined != "" }),
		"These do not fully confine their runs: %s.", "Run rigger doctor --only worker there.")
	if warning.Message != "" {
		return "", &warning
	}
	return fmt.Sprintf("%d present, and every account has one", len(workers)), nil
}

// hostsOf names the workers that have a fault.
func hostsOf(workers []resource.Worker, faulty func(resource.Worker) bool) (hosts []string) {
	for _, worker := range workers {
		if faulty(worker) {
			hosts = append(hosts, worker.Host)
		}
	}
	return hosts
}
