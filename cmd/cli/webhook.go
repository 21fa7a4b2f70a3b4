package cli

import (
	"context"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/resource"
)

func (a *app) webhookCommand() *cobra.Command {
	return group("webhook", "See how the receivers of events are doing",
		a.remote("list", "List the receivers, with their backlogs", a.listWebhooks),
		a.remote("test WEBHOOK", "Post a test event to a receiver", a.testWebhook))
}

func (a *app) listWebhooks(ctx context.Context, _ []string) error {
	count := func(n int64) string { return strconv.FormatInt(n, 10) }
	return list(a, a.api.Webhooks(ctx), 0, "NAME FORMAT BACKLOG DELIVERED DROPPED LATEST", func(w client.Webhook) []string {
		latest := "Nothing has been sent."
		if w.Failure != "" {
			latest = "Failed at " + w.FailedAt.Local().Format(time.DateTime) + ". " + w.Failure
		} else if w.DeliveredAt != nil {
			latest = "Delivered at " + w.DeliveredAt.Local().Format(time.DateTime) + "."
		}
		return []string{w.Name, w.Format, count(w.Backlog), count(w.Delivered), count(w.Dropped), latest}
	})
}

func (a *app) testWebhook(ctx context.Context, args []string) error {
	test, err := a.api.TestWebhook(ctx, args[0])
	if err != nil {
		return err
	}
	if !test.Delivered {
		return resource.Errorf(resource.CodeUnavailable, "%s did not take the event. %s", test.Name, test.Failure).
			WithHint("Check its url and secret in the API's configuration.")
	}
	return a.result(test, func() { a.out.say(plain, "%s took the event.", test.Name) })
}
