package ledger_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rigger/rigger/internal/config"
	st "github.com/rigger/rigger/internal/service/servicetest"
	"github.com/rigger/rigger/internal/store"
)

func TestEachStrayHasALinkAndAdvice(t *testing.T) {
	d := st.NewDesk(t, config.Guardrails{})
	web := d.Get()
	require.NoError(t, d.Store.ReplaceStrays(t.Context(), store.Site{AccountID: web.AccountID, Region: "eu-west-1"}, []store.Sighting{
		{Type: "aws_s3_bucket", CloudID: "arn:aws:s3:::lost", ResourceID: "not-ours"},
		{Type: "aws_instance", CloudID: "i-0123", ResourceID: web.ID},
	}, time.Now().Add(time.Minute)))

	strays, err := d.Store.Strays(t.Context())
	require.NoError(t, err)
	require.Len(t, strays, 2)
	require.Equal(t, "https://console.aws.amazon.com/go/view?arn=arn%3Aaws%3As3%3A%3A%3Alost", strays[0].ConsoleURL)
	require.Contains(t, strays[0].Advice, "Another installation")
	require.Equal(t, "https://console.aws.amazon.com/ec2/home?region=eu-west-1#InstanceDetails:instanceId=i-0123", strays[1].ConsoleURL)
	require.Contains(t, strays[1].Advice, "It has the tags of web-1")
	require.Equal(t, web.LastRunID, strays[1].LastRunID)
}

func TestAStrayThatEachRegionListsIsListedOnce(t *testing.T) {
	d := st.NewDesk(t, config.Guardrails{})
	web := d.Get()
	for _, region := range []string{"eu-west-1", web.Region, "us-west-2"} {
		site := store.Site{AccountID: web.AccountID, Region: region}
		require.NoError(t, d.Store.ReplaceStrays(t.Context(), site, []store.Sighting{
			{Type: "aws_s3_bucket", CloudID: "arn:aws:s3:::copy", ResourceID: web.ID},
			{Type: "aws_iam_role", CloudID: "arn:aws:iam::123456789012:role/lost", ResourceID: "not-ours"},
			{Type: "aws_sqs_queue", CloudID: "arn:aws:sqs:" + region + ":123456789012:lost", ResourceID: "not-ours"},
		}, time.Now().Add(time.Minute)))
	}

	strays, err := d.Store.Strays(t.Context())
	require.NoError(t, err)
	regions := map[string][]string{}
	for _, stray := range strays {
		regions[stray.Type] = append(regions[stray.Type], stray.Region)
	}
	require.Equal(t, map[string][]string{
		"aws_s3_bucket": {web.Region}, "aws_iam_role": {"eu-west-1"},
		"aws_sqs_queue": {"eu-west-1", web.Region, "us-west-2"},
	}, regions)
}
