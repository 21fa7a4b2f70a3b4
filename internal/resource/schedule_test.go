package resource_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rigger/rigger/internal/resource"
	_ "github.com/rigger/rigger/internal/seeded"
)

func TestScheduleReadsWhatPeopleType(t *testing.T) {
	want := &resource.Schedule{TimeZone: "America/New_York", Days: []string{"mon", "tue", "wed", "thu", "fri"}, Start: "08:00", Stop: "18:30"}
	for _, typed := range []resource.Schedule{
		*want,
		{TimeZone: " america/new york ", Start: "8:00", Stop: " 18:30:00"},
		{TimeZone: "AMERICA/NEW_YORK", Days: []string{"Friday", " MON", "tues", "Wed - Thurs", "mon"}, Start: "8 AM", Stop: "6:30pm"},
	} {
		got, err := typed.Normalize()
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
	for _, zone := range []string{"UTC", "US/Pacific", "Etc/GMT+5", "Africa/Dar_es_Salaam", "America/Port-au-Prince"} {
		got, err := (&resource.Schedule{TimeZone: strings.ToLower(zone), Days: []string{"sat-mon"}, Start: "9:00", Stop: "24:00"}).Normalize()
		require.NoError(t, err)
		require.Equal(t, &resource.Schedule{TimeZone: zone, Days: []string{"mon", "sat", "sun"}, Start: "09:00", Stop: "00:00"}, got)
	}
}

func TestEmptyScheduleIsNone(t *testing.T) {
	for _, empty := range []*resource.Schedule{nil, {}, {TimeZone: " ", Days: []string{}}} {
		none, err := empty.Normalize()
		require.NoError(t, err)
		require.Nil(t, none)
		require.True(t, none.Running(time.Now()))
		require.Zero(t, none.Next(time.Now()))
	}
}

func TestScheduleNamesTheFieldAtFault(t *testing.T) {
	for field, schedules := range map[string][]resource.Schedule{
		"schedule.time_zone": {{Start: "8:00"}, {TimeZone: "local"}, {TimeZone: "Europe/Berlim"}, {TimeZone: "Europe"}, {TimeZone: "../UTC"}},
		"schedule.days":      {{TimeZone: "UTC", Days: []string{"t"}}, {TimeZone: "UTC", Days: []string{"mon-"}}},
		"schedule.start":     {{TimeZone: "UTC"}, {TimeZone: "UTC", Start: "25:00"}, {TimeZone: "UTC", Start: "8"}},
		"schedule.stop":      {{TimeZone: "UTC", Start: "8:00"}, {TimeZone: "UTC", Start: "8:00", Stop: "08:00"}},
	} {
		for _, schedule := range schedules {
			_, err := schedule.Normalize()
			var refusal *resource.Error
			require.ErrorAs(t, err, &refusal, schedule)
			require.Equal(t, field, refusal.Field, schedule)
			require.NotContains(t, refusal.Message, field, "a message is for people")
		}
	}
}

func TestScheduleAcrossClockChanges(t *testing.T) {
	// Berlin skips 02:00 to 03:00 on Sunday 2026-03-29, and repeats that hour on Sunday 2026-10-25.
	for name, c := range map[string]struct {
		days, start, stop string
		// moments holds a time at which the instance is stopped, then the changes that follow, in UTC.
		moments []string
	}{
		"over the weekend":    {"mon-fri", "08:00", "18:00", []string{"03-27 00:00", "03-27 07:00", "03-27 17:00", "03-30 06:00"}},
		"a short night":       {"sat", "22:00", "06:00", []string{"03-28 00:00", "03-28 21:00", "03-29 04:00", "04-04 20:00"}},
		"a long night":        {"sat", "22:00", "06:00", []string{"10-24 00:00", "10-24 20:00", "10-25 05:00"}},
		"a skipped start":     {"sun", "02:30", "04:00", []string{"03-28 00:00", "03-29 01:00", "03-29 02:00"}},
		"a skipped window":    {"sun", "02:10", "02:40", []string{"03-22 02:00", "04-05 00:10"}},
		"a skipped pause":     {"sat-sun", "02:40", "02:10", []string{"03-28 00:00", "03-28 01:40", "03-30 00:10"}},
		"a repeated hour":     {"sun", "02:10", "02:40", []string{"10-24 00:00", "10-25 00:10", "10-25 00:40", "11-01 01:10"}},
		"stopping at 24:00":   {"fri", "08:00", "24:00", []string{"01-01 00:00", "01-02 07:00", "01-02 23:00"}},
		"at the stop exactly": {"fri", "08:00", "09:00", []string{"01-02 08:00", "01-09 07:00"}},
	} {
		t.Run(name, func(t *testing.T) {
			s, err := (&resource.Schedule{TimeZone: "Europe/Berlin", Days: []string{c.days}, Start: c.start, Stop: c.stop}).Normalize()
			require.NoError(t, err)
			now, err := time.Parse("2006-01-02 15:04", "2026-"+c.moments[0])
			require.NoError(t, err)
			for i, want := range c.moments {
				require.Equal(t, want, now.Format("01-02 15:04"))
				require.Equal(t, i%2 == 1, s.Running(now), want)
				now = s.Next(now)
			}
		})
	}
}

func drawSchedule(t *rapid.T) (*resource.Schedule, time.Time) {
	zones := []string{"UTC", "Europe/Berlin", "America/New_York", "America/Santiago", "Australia/Lord_Howe", "Asia/Kathmandu", "Pacific/Kiritimati"}
	week := []string{"mon", "tue", "wed", "thu", "fri", "sat", "sun"}
	clock := func(minute int) string { return fmt.Sprintf("%d:%02d", minute/60%24, minute%60) }
	start := rapid.IntRange(0, 1439).Draw(t, "start")
	s, err := (&resource.Schedule{
		TimeZone: rapid.SampledFrom(zones).Draw(t, "zone"), Days: rapid.SliceOfN(rapid.SampledFrom(week), 1, 7).Draw(t, "days"),
		Start: clock(start), Stop: clock(start + rapid.IntRange(1, 1439).Draw(t, "length")),
	}).Normalize()
	require.NoError(t, err)

	// Most moments fall within days of a change of the clocks.
	zone, err := time.LoadLocation(s.TimeZone)
	require.NoError(t, err)
	moment := time.Date(2026, 1, rapid.IntRange(0, 3650).Draw(t, "day"), 0, 0, 0, 0, zone)
	if _, change := moment.ZoneBounds(); !change.IsZero() {
		moment = change
	}
	return s, moment.Add(time.Duration(rapid.IntRange(-4*86400, 4*86400).Draw(t, "seconds")) * time.Second)
}

func TestScheduleNextIsTheFirstChange(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, now := drawSchedule(t)
		next := s.Next(now)
		require.True(t, next.After(now))
		require.NotEqual(t, s.Running(now), s.Running(next))
		between := now.Add(time.Duration(rapid.Int64Range(0, int64(next.Sub(now))-1).Draw(t, "between")))
		for _, moment := range []time.Time{between, next.Add(-time.Nanosecond)} {
			require.Equal(t, s.Running(now), s.Running(moment))
			require.Equal(t, next, s.Next(moment))
		}
	})
}

func TestScheduleFollowsTheWallClock(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, now := drawSchedule(t)
		// While an hour repeats, the schedule stays where the clocks had got to.
		if change, _ := now.ZoneBounds(); now.Sub(change) < time.Hour && now.Format(time.DateTime) < change.Add(-time.Second).Format(time.DateTime) {
			now = change.Add(-time.Second)
		}
		startsOn := func(daysAgo int) bool {
			return slices.Contains(s.Days, strings.ToLower(((now.Weekday() + 7 - time.Weekday(daysAgo)) % 7).String()[:3]))
		}
		clock := now.Format("15:04")
		want := startsOn(0) && clock >= s.Start && clock < s.Stop
		if s.Stop < s.Start {
			want = startsOn(0) && clock >= s.Start || startsOn(1) && clock < s.Stop
		}
		require.Equal(t, want, s.Running(now))

		again, err := s.Normalize()
		require.NoError(t, err)
		require.Equal(t, s, again)
	})
}

func TestTheNextChangeIsTheFirstThatChangesThePower(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, now := drawSchedule(t)
		res := resource.Resource{InstanceType: "t3.micro", Halted: rapid.Bool().Draw(t, "halted")}
		require.NoError(t, res.Arrange(resource.Settings{Schedule: s}, now))
		require.True(t, res.ScheduledAt.After(now))
		require.Equal(t, res.Halted, s.Running(*res.ScheduledAt))
		for edge := s.Next(now); edge.Before(*res.ScheduledAt); edge = s.Next(edge) {
			require.NotEqual(t, res.Halted, s.Running(edge), "an earlier change was passed over")
		}

		due := *res.ScheduledAt
		res.Reschedule(due.Add(time.Hour))
		require.Equal(t, due, *res.ScheduledAt, "what has fallen due is not put off")
	})
}
