package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/work"
)

func (a *app) poolCommand() *cobra.Command {
	return group("pool", "Look after the pools of workers, and their tokens",
		a.createPoolCommand(),
		a.remote("list", "List the pools, and the workers that have a database", a.listPools),
		a.remote("show POOL", "Show a pool's workers, queue and tokens", a.showPool),
		a.updatePoolCommand(), a.rotatePoolCommand(), a.revokePoolCommand(), a.deletePoolCommand())
}

// withAccounts makes a command that takes a pool and its accounts, which may be several after one --account.
func (a *app) withAccounts(use, short string, run func(context.Context, string, []string) error) *cobra.Command {
	var accounts []string
	cmd := a.remote(use+" [ACCOUNT...]", short, func(ctx context.Context, args []string) error {
		return run(ctx, args[0], slices.Concat(accounts, args[1:]))
	})
	cmd.Flags().StringSliceVar(&accounts, "account", nil, "an account whose work it does, by name or id; repeatable")
	return cmd
}

func (a *app) createPoolCommand() *cobra.Command {
	cmd := a.withAccounts("create POOL", "Create a pool and print its token, this once", func(
		ctx context.Context, name string, accounts []string,
	) error {
		token, err := a.api.CreatePool(ctx, name, accounts...)
		if err != nil {
			return err
		}
		return a.poolToken(token)
	})
	cmd.Example = "  rigger pool create prod --account prod > prod.token"
	return cmd
}

func (a *app) updatePoolCommand() *cobra.Command {
	return a.withAccounts("update POOL", "Replace a pool's accounts", func(
		ctx context.Context, name string, accounts []string,
	) error {
		pool, err := a.api.UpdatePool(ctx, name, accounts...)
		if err != nil {
			return err
		}
		return a.result(pool, func() {
			a.out.say(plain, "The pool %s now does the work of %s.", pool.Name, strings.Join(pool.Accounts, ", "))
		})
	})
}

func (a *app) rotatePoolCommand() *cobra.Command {
	var rotation client.Rotation
	cmd := a.remote("rotate POOL", "Print a new token for a pool, and let its others end", func(
		ctx context.Context, args []string,
	) error {
		token, err := a.api.RotatePool(ctx, args[0], rotation)
		if err != nil {
			return err
		}
		return a.poolToken(token)
	})
	cmd.Flags().StringVar(&rotation.Grace, "grace", "", "how long the older tokens go on, from 0 to 30d (default 24h)")
	return cmd
}

func (a *app) poolToken(token *client.IssuedPoolToken) error {
	return a.result(token, func() {
		if token.OthersEndAt != nil {
			a.log.say(plain, "The older tokens end by %s.", moment(token.OthersEndAt))
		}
		a.log.say(plain, "Give the workers of %s this token as worker.token. It is not shown again:", token.Pool)
		a.out.say(plain, "%s", token.Secret)
	})
}

func (a *app) revokePoolCommand() *cobra.Command {
	var all bool
	cmd := a.remote("revoke POOL [TOKEN-ID]", "End one of a pool's tokens at once, or all", func(
		ctx context.Context, args []string,
	) error {
		name, id := resource.Fold(args[0]), resource.Fold(strings.Join(args[1:], ""))
		// A secret must not travel in an address, which proxies log.
		if all == (id != "") || strings.HasPrefix(id, work.TokenPrefix) {
			return usage("Give either a token's id or --all.").WithHint("rigger pool show %s lists the ids.", name)
		}
		question := fmt.Sprintf("The workers of %s that use it lose their runs at once. Revoke the token?", name)
		revoke := func() error { return a.api.RevokePoolToken(ctx, name, id) }
		which := "The token " + id
		if all {
			question = fmt.Sprintf("The workers of %s lose their runs at once. Revoke every token?", name)
			revoke = func() error { return a.api.RevokePoolTokens(ctx, name) }
			id, which = "all", "Every token"
		}
		if err := a.confirm(ctx, question); err != nil {
			return err
		}
		if err := revoke(); err != nil {
			return err
		}
		return a.result(map[string]string{"pool": name, "revoked": id}, func() {
			a.out.say(plain, "%s of %s is revoked. rigger pool rotate %s prints a new one.", which, name, name)
		})
	})
	cmd.Flags().BoolVar(&all, "all", false, "revoke every token of the pool")
	return a.yesFlag(cmd)
}

func (a *app) deletePoolCommand() *cobra.Command {
	var force bool
	cmd := a.remote("delete POOL", "Delete a pool, and end its tokens", func(ctx context.Context, args []string) error {
		name := resource.Fold(args[0])
		if err := a.confirm(ctx, fmt.Sprintf("The workers of %s will get no more work. Delete it?", name)); err != nil {
			return err
		}
		if err := a.api.DeletePool(ctx, name, force); err != nil {
			return err
		}
		return a.result(map[string]string{"deleted": name}, func() { a.out.say(plain, "The pool %s is deleted.", name) })
	})
	cmd.Flags().BoolVar(&force, "force", false, "even if it has runs, which are cut off")
	return a.yesFlag(cmd)
}
