package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/resource"
)

func (a *app) listPools(ctx context.Context, _ []string) error {
	force, err := a.api.Workforce(ctx)
	if err != nil {
		return err
	}
	return a.result(force.Pools, func() {
		rows := force.Pools
		if len(force.Workers) > 0 || force.Queue.Waiting > 0 {
			direct := client.Pool{Name: resource.NoPool, Workers: force.Workers, Queue: force.Queue}
			for _, worker := range present(force.Workers) {
				direct.Accounts = append(direct.Accounts, worker.Accounts...)
			}
			slices.Sort(direct.Accounts)
			direct.Accounts = slices.Compact(direct.Accounts)
			rows = append(rows, direct)
		}
		tabulate(a, rows, "POOL ACCOUNTS WORKERS BUSY WAITING SINCE", func(pool client.Pool) []string {
			workers := present(pool.Workers)
			return []string{
				pool.Name, strings.Join(pool.Accounts, ", "), strconv.Itoa(len(workers)), busy(workers...),
				strconv.Itoa(pool.Queue.Waiting), relative(pool.Queue.Since),
			}
		})
		if force.Cause != nil {
			a.log.say(yellow, "Runs that no worker can take: %d. %s", force.Stranded.Waiting, force.Cause.Error())
		} else if len(force.Unserved) > 0 {
			a.log.say(yellow, "No worker is present for %s.", strings.Join(force.Unserved, ", "))
		}
	})
}

func (a *app) showPool(ctx context.Context, args []string) error {
	pool, err := a.api.Pool(ctx, args[0])
	if err != nil {
		return err
	}
	return a.result(pool, func() {
		var f fields
		f.add("Pool", pool.Name)
		f.add("Accounts", strings.Join(pool.Accounts, ", "))
		f.add("Created", moment(&pool.CreatedAt)+" by "+who(pool.CreatedBy))
		f.add("Waiting runs", strconv.Itoa(pool.Queue.Waiting))
		f.add("Waiting since", moment(pool.Queue.Since))
		f.add("Workers", when(len(pool.Workers) == 0, "none"))
		f.add("Tokens", when(len(pool.Tokens) == 0, "none; rigger pool rotate prints a new one"))
		a.out.table(f)
		if len(pool.Workers) > 0 {
			a.out.say(plain, "")
			writeRows(a.out, pool.Workers, "HOST VERSION ACCOUNTS BUSY SEEN TOKEN CONFINEMENT", workerRow)
		}
		if len(pool.Tokens) > 0 {
			a.out.say(plain, "")
			writeRows(a.out, pool.Tokens, "TOKEN CREATED ENDS", func(token client.PoolToken) []string {
				return []string{token.ID, relative(&token.CreatedAt), relative(token.ExpiresAt)}
			})
		}
	})
}

func workerRow(w client.Worker) []string {
	return []string{
		w.Host, w.Version, strings.Join(w.Accounts, ", "), busy(w), relative(&w.SeenAt) + when(!w.Present, " (absent)"),
		cmp.Or(when(w.OldToken, "old"), "current"), cmp.Or(w.Unconfined, "full"),
	}
}

func present(workers []client.Worker) []client.Worker {
	return slices.DeleteFunc(slices.Clone(workers), func(w client.Worker) bool { return !w.Present })
}

func busy(workers ...client.Worker) string {
	var runs, slots int
	for _, worker := range workers {
		runs += worker.Busy
		slots += worker.Slots
	}
	return fmt.Sprintf("%d of %d", runs, slots)
}
