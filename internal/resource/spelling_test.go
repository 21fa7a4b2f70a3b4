package resource

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestEverySuggestionIsAValidName(t *testing.T) {
	require.Equal(t, []string{"my-vm", "cafe", "x-git"}, []string{SuggestName("my vm"), SuggestName("café"), SuggestName("x.git")})
	rapid.Check(t, func(t *rapid.T) {
		typed := rapid.OneOf(rapid.String(), rapid.StringMatching(`[ A-Za-z0-9._-]{0,80}`)).Draw(t, "typed")
		suggested, err := ParseName(SuggestName(typed))
		require.NoError(t, err)
		if name, err := ParseName(typed); err == nil {
			require.Equal(t, name, suggested)
		}
	})
}

func TestCaseAndSpaceNeverMatter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		word := rapid.StringMatching(`[a-z0-9]{1,8}(-[a-z0-9]{1,8}){0,2}`)
		sloppy := func(s string) string {
			pad := rapid.SampledFrom([]string{"", " ", "\t", "\r\n"})
			return pad.Draw(t, "before") + rapid.SampledFrom([]string{s, strings.ToUpper(s)}).Draw(t, "case") + pad.Draw(t, "after")
		}
		name, team, tag := word.Draw(t, "name"), word.Draw(t, "team"), word.Draw(t, "tag")
		owner := rapid.SampledFrom([]string{"", "group:", "default/", "group:default/"}).Draw(t, "prefix") + team
		clean := Request{Action: Apply, Name: name, Region: "us-east-1", Owner: "group:default/" + team, Tags: []string{tag}}
		got, err := Request{
			Action: Action(sloppy("apply")), Name: sloppy(name), Region: sloppy("us-east-1"), Owner: sloppy(owner),
			Tags: []string{sloppy(tag), "", sloppy(tag)},
		}.Normalize()
		require.NoError(t, err)
		require.Equal(t, clean, got)
	})
}

func TestDurationsReadBackAsWritten(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		unit := rapid.SampledFrom([]time.Duration{time.Second, time.Minute, time.Hour, 24 * time.Hour}).Draw(t, "unit")
		d := unit * time.Duration(rapid.IntRange(1, 3000).Draw(t, "count"))
		read, err := ParseDuration("ttl", FormatDuration(d))
		require.NoError(t, err)
		require.Equal(t, d, read)
	})
	for _, bad := range []string{"", "7", "-1h", "0s", "1d-5h", "9999d", "soon", "1,5 days", "2 months", "days", "1.2.3d", "99999999999999999999w"} {
		_, err := ParseDuration("ttl", bad)
		require.Equal(t, CodeInvalid, CodeOf(err), bad)
	}
}

func TestDurationsAreReadAsPeopleTypeThem(t *testing.T) {
	for typed, hours := range map[string]float64{
		"3 days": 72, " 1 Day 12 Hours ": 36, "2 weeks": 336, "1 day, 2 hrs and 30 mins": 26.5, "1.5d": 36, "a week": 168,
		"in an hour": 1, "1w2d": 216, "1d12h": 36, "90 m": 1.5, "3\u00a0days": 72, "1800000ms": 0.5,
	} {
		read, err := ParseDuration("ttl", typed)
		require.NoError(t, err, typed)
		require.InDelta(t, hours, read.Hours(), 1e-9, typed)
	}
}

func TestAnExtensionCountsFromTheLaterOfExpiryAndNow(t *testing.T) {
	now := time.Now()
	for _, c := range []struct{ expires, want time.Duration }{{time.Hour, 3 * time.Hour}, {-time.Hour, 2 * time.Hour}} {
		res := &Resource{ExpiresAt: new(now.Add(c.expires)), Expiry: ExpiryFired}
		require.NoError(t, res.Arrange(Settings{Extend: "2h"}, now))
		require.Equal(t, []any{now.Add(c.want), ExpiryAhead}, []any{*res.ExpiresAt, res.Expiry})
	}
	require.Error(t, new(Resource).Arrange(Settings{Extend: "2h"}, now))
}
