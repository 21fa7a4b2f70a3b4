package cli

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rigger/rigger/client"
)

func (a *app) straysCommand() *cobra.Command {
	return a.remote("strays", "List the objects that carry Rigger's tag and that no state holds", func(
		ctx context.Context, _ []string,
	) error {
		var strays []client.Stray
		err := list(a, a.api.Strays(ctx), 0, "OBJECT TYPE ACCOUNT REGION RESOURCE SEEN", func(s client.Stray) []string {
			strays = append(strays, s)
			return []string{s.CloudID, s.Type, s.AccountID, s.Region, s.ResourceID, relative(&s.FirstSeen)}
		})
		// Beside the table, which scripts may read.
		for _, stray := range strays {
			a.log.say(plain, "%s: %s %s", stray.CloudID, stray.Advice, stray.ConsoleURL)
		}
		return err
	})
}

func (a *app) pricesCommand() *cobra.Command {
	return group("prices", "Look after the price list",
		a.remote("refresh", "Have a worker fetch prices from each cloud that lists them", func(
			ctx context.Context, _ []string,
		) error {
			if err := a.api.RefreshPrices(ctx); err != nil {
				return err
			}
			return a.result(map[string]bool{"queued": true}, func() { a.out.say(plain, "A worker will refresh the prices.") })
		}))
}

func (a *app) whoamiCommand() *cobra.Command {
	return a.remote("whoami", "Show whom the token stands for", func(ctx context.Context, _ []string) error {
		me, err := a.api.Me(ctx)
		if err != nil {
			return err
		}
		return a.result(me, func() {
			var f fields
			f.add("User", me.User)
			f.add("Groups", people(me.Groups))
			f.add("Subject", me.Subject)
			f.add("Environments", strings.Join(me.Environments, ", "))
			f.add("Token issued by", people(me.TokenIssuers))
			f.add("Until", moment(me.Until))
			f.add("Administrator", when(me.Admin, "yes"))
			a.out.table(f)
		})
	})
}

func (a *app) tokenCommand() *cobra.Command {
	var request client.TokenRequest
	create := a.remote("create LABEL", "Issue an API token and print its secret, this once", func(
		ctx context.Context, args []string,
	) error {
		request.Name = args[0]
		issued, err := a.api.CreateToken(ctx, request)
		if err != nil {
			return err
		}
		return a.result(issued, func() {
			a.log.say(plain, "Token %s stands for %s until %s. Its secret is not shown again:",
				issued.ID, who(issued.User), moment(&issued.ExpiresAt))
			a.out.say(plain, "%s", issued.Secret)
		})
	})
	create.Flags().StringVar(&request.TTL, "ttl", "", "how long it lasts, up to 365d (default 90d)")
	create.Flags().StringVar(&request.User, "user", "", "whom it stands for, if not you; administrators only")
	create.Flags().StringSliceVar(&request.Groups, "group", nil, "that user's groups; administrators only")

	return group("token", "Issue, list and revoke API tokens", create,
		a.remote("list", "List tokens", func(ctx context.Context, _ []string) error {
			return list(a, a.api.Tokens(ctx), 0, "ID LABEL USER GROUPS CREATED EXPIRES ISSUER", func(t client.Token) []string {
				ends := relative(&t.ExpiresAt)
				if t.RevokedAt != nil {
					ends = "revoked"
				} else if t.ExpiresAt.Before(time.Now()) {
					ends = "expired"
				}
				return []string{t.ID, t.Name, who(t.User), people(t.Groups), relative(&t.CreatedAt), ends, people(t.Issuers)}
			})
		}),
		a.remote("revoke ID", "Revoke a token", func(ctx context.Context, args []string) error {
			if err := a.api.RevokeToken(ctx, args[0]); err != nil {
				return err
			}
			return a.result(map[string]string{"revoked": args[0]}, func() { a.out.say(plain, "Token %s is revoked.", args[0]) })
		}))
}
