package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/rigger/rigger/internal/periodic"
	"github.com/rigger/rigger/sandbox/faultproxy"
)

// kind is one kind of fault.
type kind struct {
	name string
	// first is where it strikes first, whatever the seed. Later it draws from moments.
	first   moment
	moments []moment
	// strike reports whether the fault took effect, and returns when it is over.
	strike func(*harness, context.Context, blow) (bool, error)
}

// blow is what the seed decides about one fault.
type blow struct {
	at moment
	// severity, from 0 to 1, scales the fault's length.
	severity float64
}

func (b blow) between(least, most time.Duration) time.Duration {
	return least + time.Duration(b.severity*float64(most-least))
}

var kinds = []kind{
	{"kill-worker", launch, awsMoments, (*harness).killWorker},
	{"freeze-worker", launch, awsMoments, (*harness).freezeWorker},
	{"kill-terraform", launch, awsMoments, killChild(false)},
	{"kill-provider", launch, awsMoments, killChild(true)},
	{"restart-api", groupRules, forgeMoments, (*harness).killAPI},
	{"kill-api", applyMoments[0], slices.Concat(applyMoments, callMoments), (*harness).killAPI},
	{"cut-off-api", applyMoments[0], applyMoments, (*harness).cutOffAPI},
	{"drop-api", callMoments[0], callMoments, (*harness).drop},
	{"restart-postgres", groupRules, awsMoments, (*harness).restartPostgres},
	{"seal-vault", anyVaultCall, []moment{anyVaultCall}, (*harness).sealVault},
	{"drop-aws", group, awsMoments, (*harness).drop},
	{"delay-aws", group, awsMoments, (*harness).delay},
	{"throttle-aws", group, awsMoments, (*harness).throttle},
	{"drop-forge", newRepository, forgeMoments, (*harness).drop},
	{"delay-forge", newRepository, forgeMoments, (*harness).delay},
	{"throttle-forge", newRepository, forgeMoments, (*harness).throttle},
}

func kindNames() (names []string) {
	for _, k := range kinds {
		names = append(names, k.name)
	}
	return names
}

func (k kind) needsPool() bool { return k.first.way == poolToAWS || k.first.way == poolToAPI }

func chooseKinds(list string, pooled bool) ([]kind, error) {
	if list == "" {
		return slices.DeleteFunc(slices.Clone(kinds), func(k kind) bool { return k.needsPool() && !pooled }), nil
	}
	var chosen []kind
	for name := range strings.SplitSeq(list, ",") {
		i := slices.Index(kindNames(), strings.ToLower(strings.TrimSpace(name)))
		if i < 0 {
			return nil, fmt.Errorf("%q is not a kind of fault: choose from %s", name, strings.Join(kindNames(), ", "))
		}
		if kinds[i].needsPool() && !pooled {
			return nil, fmt.Errorf("%s needs a pool: give -pooled 1 or more", kinds[i].name)
		}
		chosen = append(chosen, kinds[i])
	}
	return chosen, nil
}

// longestLull bounds the pause between two faults of one kind.
const longestLull = 25 * time.Second

// inject runs the kinds side by side, so that faults overlap, until enough have struck. It leaves everything mended.
func (h *harness) inject(ctx context.Context, chosen []kind) error {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	// A quick kind may pass its share by a quarter, so that the run need not wait for the slowest.
	most := (h.faults+len(chosen)-1)/len(chosen) + h.faults/(4*len(chosen))
	var injectors sync.WaitGroup
	for i, k := range chosen {
		injectors.Go(func() {
			dice := rand.New(rand.NewPCG(h.seed, uint64(i)))
			b := blow{at: k.first, severity: 0.5}
			for count := 0; ctx.Err() == nil && (count == 0 || count < most && h.report.struck() < h.faults); {
				struck, err := k.strike(h, ctx, b)
				if err != nil {
					abort(fmt.Errorf("%s: %w", k.name, err))
				}
				if struck {
					count++
					h.log.Printf("fault %d: %s at %s", h.report.strike(k.name, b.at.name), k.name, b.at.name)
				}
				if count > 0 {
					b = blow{at: k.moments[dice.IntN(len(k.moments))], severity: dice.Float64()}
				}
				if lull := time.Duration(dice.Int64N(int64(longestLull))); struck && count < most {
					_ = periodic.Sleep(ctx, lull)
				}
			}
		})
	}
	injectors.Wait()
	if cause := context.Cause(ctx); cause != nil {
		return fmt.Errorf("after %d faults: %w", h.report.struck(), cause)
	}
	return nil
}

func (h *harness) killWorker(ctx context.Context, b blow) (bool, error) {
	caught := h.hold(ctx, b.at)
	if caught == nil {
		return false, nil
	}
	defer caught.release()
	worker := caught.worker.seize()
	if worker != nil {
		worker.Kill()
	}
	return worker != nil, nil
}

// freezeWorker stops a worker and leaves its children running. Two times in three it thaws only after its lease's end.
func (h *harness) freezeWorker(ctx context.Context, b blow) (bool, error) {
	caught := h.hold(ctx, b.at)
	if caught == nil {
		return false, nil
	}
	defer caught.release()
	worker := caught.worker.seize()
	if worker == nil {
		return false, nil
	}
	defer caught.worker.handBack(worker)
	if err := worker.Signal(syscall.SIGSTOP); err != nil {
		return false, err
	}
	caught.release()
	_ = periodic.Sleep(ctx, b.between(h.lease/4, h.lease*5/2))
	return true, worker.Signal(syscall.SIGCONT)
}

// killChild kills Terraform, or the provider, of the run that made the call.
func killChild(provider bool) func(*harness, context.Context, blow) (bool, error) {
	return func(h *harness, ctx context.Context, b blow) (bool, error) {
		caught := h.hold(ctx, b.at)
		if caught == nil {
			return false, nil
		}
		defer caught.release()
		child := findChild(ctx, caught.worker.pid(), caught.call.AccessKeyID, provider)
		return child != nil && child.Kill() == nil, nil
	}
}

// killAPI kills every API process, since a call does not tell which one has made or taken it.
func (h *harness) killAPI(ctx context.Context, b blow) (struck bool, _ error) {
	caught := h.hold(ctx, b.at)
	if caught == nil {
		return false, nil
	}
	defer caught.release()
	for _, n := range h.apiNodes {
		if api := n.seize(); api != nil {
			api.Kill()
			struck = true
		}
	}
	return struck, nil
}

// cutOffAPI parts a pool's worker from the API, while its apply goes on. Two times in three that outlasts its lease.
// The network refuses calls, swallows them, or loses only their replies.
func (h *harness) cutOffAPI(ctx context.Context, b blow) (bool, error) {
	caught := h.hold(ctx, b.at)
	if caught == nil {
		return false, nil
	}
	ways := []faultproxy.Fault{faultproxy.DropRequest(), faultproxy.HoldRequest(), faultproxy.DropReply()}
	cut := caught.worker.api.Inject(faultproxy.Any, ways[int(b.severity*1000)%len(ways)], faultproxy.Always)
	defer cut.Remove()
	caught.release()
	_ = periodic.Sleep(ctx, b.between(h.lease/4, h.lease*5/2))
	return cut.Hits() > 0, nil
}

// restartPostgres is brief, except that one outage in ten outlasts every lease.
func (h *harness) restartPostgres(ctx context.Context, b blow) (bool, error) {
	caught := h.hold(ctx, b.at)
	if caught == nil {
		return false, nil
	}
	h.servers.Postgres.Stop()
	caught.release()
	outage := b.between(0, 3*time.Second)
	if b.severity > 0.9 {
		outage += h.lease
	}
	_ = periodic.Sleep(ctx, outage)
	return true, h.servers.Postgres.Restart(context.WithoutCancel(ctx))
}

// sealVault seals Vault in the face of a worker's call.
func (h *harness) sealVault(ctx context.Context, b blow) (bool, error) {
	held := h.vault.Inject(b.at.match, faultproxy.HoldRequest(), 1)
	defer held.Remove()
	select {
	case <-held.Hit():
	case <-ctx.Done():
		return false, nil
	case <-time.After(ambushPatience):
		return false, nil
	}
	if err := h.servers.Vault.Seal(ctx); err != nil {
		return false, err
	}
	held.Remove()
	_ = periodic.Sleep(ctx, b.between(time.Second, 4*time.Second))
	return true, h.servers.Vault.Unseal(context.WithoutCancel(ctx))
}

func (h *harness) drop(ctx context.Context, b blow) (bool, error) {
	if b.at.early {
		return h.spoil(ctx, b.at, faultproxy.DropRequest(), 0, 0), nil
	}
	return h.spoil(ctx, b.at, faultproxy.DropReply(), 0, 0), nil
}

func (h *harness) delay(ctx context.Context, b blow) (bool, error) {
	wait := b.between(time.Second, 10*time.Second)
	return h.spoil(ctx, b.at, faultproxy.Delay(wait), 0, wait), nil
}

// throttle refuses up to six calls, which is more than the provider retries.
func (h *harness) throttle(ctx context.Context, b blow) (bool, error) {
	return h.spoil(ctx, b.at, faultproxy.Throttle(), int(b.severity*6), b.between(0, 15*time.Second)), nil
}

// spoil applies a fault at a moment, and lifts it some time after it first strikes.
func (h *harness) spoil(
	ctx context.Context, at moment, fault faultproxy.Fault, repeats int, lasting time.Duration,
) bool {
	caught := h.ambush(ctx, at, fault, repeats)
	if caught == nil {
		return false
	}
	defer caught.release()
	_ = periodic.Sleep(ctx, lasting)
	return true
}
