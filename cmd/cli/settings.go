package cli

import (
	"cmp"
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/resource"
)

// settingCommands returns the commands that change how a resource is looked after, and start no run.
func (a *app) settingCommands() []*cobra.Command {
	return []*cobra.Command{
		a.remote("extend NAME DURATION", "Put a resource's expiry off, by 90m, 72h, \"3 days\" or the like",
			func(ctx context.Context, args []string) error {
				return a.configure(ctx, args[0], client.Settings{Extend: args[1]}, a.sayExpiry)
			}),
		a.remote("expire NAME DURATION|never", "Set how long from now a resource is destroyed", func(
			ctx context.Context, args []string,
		) error {
			return a.configure(ctx, args[0], client.Settings{TTL: args[1]}, a.sayExpiry)
		}),
		a.scheduleCommand(),
		a.followCommand(),
	}
}

func (a *app) configure(
	ctx context.Context, name string, settings client.Settings, describe func(*client.Resource),
) error {
	res, err := a.api.Configure(ctx, name, settings)
	if refusal := problemIn(err); refusal != nil && refusal.Code == "review_required" {
		return explain(ctx,
			err).problem.WithHint("To ask for one, use rigger apply %s --ttl, or rigger schedule --for-review.", name)
	}
	if err != nil {
		return err
	}
	return a.result(res, func() { describe(res) })
}

func (a *app) sayExpiry(res *client.Resource) {
	if res.ExpiresAt == nil {
		a.out.say(plain, "%s does not expire.", res.Name)
		return
	}
	a.out.say(plain, "%s expires on %s.", res.Name, moment(res.ExpiresAt))
}

func (a *app) saySchedule(res *client.Resource) {
	if res.Schedule == nil {
		a.out.say(plain, "%s has no schedule.", res.Name)
		return
	}
	a.out.say(plain, "%s runs %s.", res.Name, hours(res.Schedule))
	if res.ScheduledAt != nil {
		a.out.say(plain, "The next change is on %s.", nextChange(res))
	}
	switch inHours := (*resource.Schedule)(res.Schedule).Running(time.Now()); {
	case res.Status == client.Ready && !inHours:
		a.out.say(yellow, "It is outside these hours, and keeps running until then. To stop it now: rigger stop %s", res.Name)
	case res.Status == client.Stopped && inHours:
		a.out.say(yellow,
			"It is within these hours, and stays stopped until then. To start it now: rigger start %s", res.Name)
	}
}

// nextChange says when the schedule next acts, and how.
func nextChange(res *client.Resource) string {
	switch {
	case res.ScheduledAt == nil:
		return ""
	case (*resource.Schedule)(res.Schedule).Running(*res.ScheduledAt):
		return moment(res.ScheduledAt) + ", when it starts"
	}
	return moment(res.ScheduledAt) + ", when it stops"
}

func (a *app) scheduleCommand() *cobra.Command {
	var given client.Schedule
	var off, forReview bool
	set := func(ctx context.Context, name string, schedule *client.Schedule) error {
		if forReview {
			return a.submit(ctx, client.Request{Action: client.Apply, Name: name, Schedule: schedule})
		}
		return a.configure(ctx, name, client.Settings{Schedule: schedule}, a.saySchedule)
	}
	cmd := a.remote("schedule NAME", "Show or set the hours in which an instance runs", func(
		ctx context.Context, args []string,
	) error {
		if off {
			return set(ctx, args[0], &client.Schedule{})
		}
		res, err := a.api.Resource(ctx, args[0])
		if err != nil {
			return err
		}
		if given.Start+given.Stop+given.TimeZone == "" && len(given.Days) == 0 {
			return a.result(res, func() { a.saySchedule(res) })
		}
		old := cmp.Or(res.Schedule, &client.Schedule{})
		next := client.Schedule{
			Start: cmp.Or(given.Start, old.Start), Stop: cmp.Or(given.Stop, old.Stop),
			TimeZone: cmp.Or(given.TimeZone, old.TimeZone), Days: old.Days,
		}
		if len(given.Days) > 0 {
			next.Days = given.Days
		}
		if next.Start == "" || next.Stop == "" || next.TimeZone == "" {
			return usage("A new schedule needs --start, --stop and --zone.")
		}
		return set(ctx, args[0], &next)
	})
	cmd.Example = "  rigger schedule web-1 --start 08:00 --stop 19:00 --zone Europe/Berlin --days mon-fri"
	flags := cmd.Flags()
	flags.StringVar(&given.Start, "start", "", "the local time at which the instance starts")
	flags.StringVar(&given.Stop, "stop", "", "the local time at which it stops")
	flags.StringVar(&given.TimeZone, "zone", "", "an IANA time zone")
	flags.StringSliceVar(&given.Days, "days", nil, "the days on which it starts (default mon-fri)")
	flags.BoolVar(&off, "off", false, "remove the schedule")
	flags.BoolVar(&forReview, "for-review", false, "send it with an apply, which can wait for a review")
	for _, name := range []string{"start", "stop", "zone", "days"} {
		cmd.MarkFlagsMutuallyExclusive("off", name)
	}
	return cmd
}
