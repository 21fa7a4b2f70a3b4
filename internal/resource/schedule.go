package resource

import (
	"regexp"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // Schedules must work in an image that has no zone files.
)

// Schedule keeps an instance running during working hours only.
type Schedule struct {
	TimeZone string   `json:"time_zone,omitempty"`
	Days     []string `json:"days,omitempty"`
	Start    string   `json:"start,omitempty"`
	Stop     string   `json:"stop,omitempty"`
}

const clockLayout = "15:04"

var (
	weekdays = []string{"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"}
	zoneWord = regexp.MustCompile(`[a-z]+`)
	// zoneSpellings are the words in IANA names that are not simply capitalised.
	zoneSpellings = []string{
		"UTC", "GMT", "US", "CET", "EET", "WET", "NZ", "GB", "of", "au", "es", "McMurdo", "DumontDUrville",
	}
)

// Normalize returns the stored form of a schedule. An empty object, which asks for no schedule, gives nil.
func (s *Schedule) Normalize() (*Schedule, error) {
	if s == nil || Fold(s.TimeZone+s.Start+s.Stop+strings.Join(s.Days, "")) == "" {
		return nil, nil
	}
	var clean Schedule
	var err error
	clean.TimeZone, err = parseZone(s.TimeZone)
	if err != nil {
		return nil, err
	}
	clean.Days, err = parseDays(s.Days)
	if err != nil {
		return nil, err
	}
	clean.Start, err = parseClock("schedule.start", s.Start)
	if err != nil {
		return nil, err
	}
	clean.Stop, err = parseClock("schedule.stop", s.Stop)
	if err != nil {
		return nil, err
	}
	if clean.Start == clean.Stop {
		return nil, Invalid("schedule.stop", "The schedule starts and stops at %s.", clean.Start).
			WithHint("Choose different times, or remove the schedule to keep the instance running.")
	}
	return &clean, nil
}

func parseZone(typed string) (string, error) {
	name := strings.Join(strings.Fields(typed), "_")
	usual := zoneWord.ReplaceAllStringFunc(strings.ToLower(name), func(word string) string {
		i := slices.IndexFunc(zoneSpellings, func(s string) bool { return strings.EqualFold(s, word) })
		if i >= 0 {
			return zoneSpellings[i]
		}
		return strings.ToUpper(word[:1]) + word[1:]
	})
	// Go accepts these, but they would mean UTC or whatever zone the reading machine is in.
	if !slices.Contains([]string{"", "Local", "Localtime"}, usual) {
		for _, spelling := range []string{usual, name} {
			if _, err := time.LoadLocation(spelling); err == nil {
				return spelling, nil
			}
		}
	}
	return "", Invalid("schedule.time_zone", "The time zone %.80q is not known.", typed).
		WithHint("Use an IANA name such as Europe/Berlin, America/New_York or UTC.")
}

// parseDays reads days and ranges of days, such as Monday or mon-fri, and returns short names in the week's order.
func parseDays(typed []string) ([]string, error) {
	if len(typed) == 0 {
		typed = []string{"mon-fri"}
	}
	var chosen [7]bool
	for _, text := range typed {
		from, to, isRange := strings.Cut(text, "-")
		if !isRange {
			to = from
		}
		first, last := weekdayIndex(from), weekdayIndex(to)
		if first < 0 || last < 0 {
			return nil, Invalid("schedule.days", "The day %.80q is not known.", text).
				WithHint("Write mon, tue, wed, thu, fri, sat, sun, or a range such as mon-fri.")
		}
		for i := range (last-first+7)%7 + 1 {
			chosen[(first+i)%7] = true
		}
	}
	var days []string
	for i, name := range weekdays {
		if chosen[i] {
			days = append(days, name[:3])
		}
	}
	return days, nil
}

func weekdayIndex(typed string) int {
	prefix := Fold(typed)
	return slices.IndexFunc(weekdays, func(name string) bool {
		return len(prefix) >= 2 && strings.HasPrefix(name, prefix)
	})
}

func parseClock(field, typed string) (string, error) {
	text := strings.Join(strings.Fields(Fold(typed)), "")
	if text == "24:00" {
		text = "00:00"
	}
	for _, layout := range []string{clockLayout, "15:04:05", "15.04", "3:04pm", "3.04pm", "3pm"} {
		if clock, err := time.Parse(layout, text); err == nil && clock.Second() == 0 {
			return clock.Format(clockLayout), nil
		}
	}
	return "", Invalid(field, "The %s time %.80q is not a time of day.", strings.TrimPrefix(field, "schedule."), typed).
		WithHint("Write it like 08:00 or 18:30.")
}

// Running reports whether a normalised schedule wants the instance running at t. Without a schedule it always runs.
func (s *Schedule) Running(t time.Time) bool {
	return s == nil || covers(s.windows(t), t)
}

// Next returns the first moment later than after at which Running changes, or the zero time without a schedule.
func (s *Schedule) Next(after time.Time) time.Time {
	if s == nil {
		return time.Time{}
	}
	windows := s.windows(after)
	running := covers(windows, after)
	for _, w := range windows {
		for _, edge := range []time.Time{w.start, w.stop} {
			if edge.After(after) && covers(windows, edge) != running {
				return edge.UTC()
			}
		}
	}
	return time.Time{}
}

// NextTurn returns the first moment later than after at which the schedule starts an instance or, if not start, stops
// one.
func (s *Schedule) NextTurn(after time.Time, start bool) time.Time {
	next := s.Next(after)
	if !next.IsZero() && s.Running(next) != start {
		return s.Next(next)
	}
	return next
}

// Reschedule moves ScheduledAt to the next moment at which the schedule really changes the power: a running instance
// has nothing to do at a start, nor a stopped one at a stop. A moment that has fallen due stays, to be acted on.
func (r *Resource) Reschedule(now time.Time) {
	if r.Schedule == nil || r.ScheduledAt == nil || !r.ScheduledAt.After(now) {
		return
	}
	if r.PartlyStopped() {
		r.ScheduledAt = new(r.Schedule.Next(now))
		return
	}
	halted := r.Status == Stopping || r.Halted && r.Status != Starting
	r.ScheduledAt = new(r.Schedule.NextTurn(now, halted))
}

// ClockForecast is what a resource's expiry and schedule will do.
type ClockForecast struct {
	ExpiresAt *time.Time `json:"expires_at,omitempty"`
	OffHours  bool       `json:"off_hours"`
	NextStart *time.Time `json:"next_start,omitempty"`
	NextStop  *time.Time `json:"next_stop,omitempty"`
}

// ForecastClock looks ahead from now.
func (r *Resource) ForecastClock(now time.Time) ClockForecast {
	forecast := ClockForecast{ExpiresAt: r.ExpiresAt, OffHours: !r.Schedule.Running(now)}
	if r.Schedule != nil {
		forecast.NextStart, forecast.NextStop = new(r.Schedule.NextTurn(now, true)), new(r.Schedule.NextTurn(now, false))
	}
	return forecast
}

// window is one stretch of running, from start up to but not including stop.
type window struct{ start, stop time.Time }

func covers(windows []window, t time.Time) bool {
	return slices.ContainsFunc(windows, func(w window) bool { return !t.Before(w.start) && t.Before(w.stop) })
}

// windows lists in order the windows from just before t. It looks two weeks ahead, since a change of the clocks can
// swallow a week's only window.
func (s *Schedule) windows(t time.Time) []window {
	zone, zoneErr := time.LoadLocation(s.TimeZone)
	start, startErr := time.Parse(clockLayout, s.Start)
	stop, stopErr := time.Parse(clockLayout, s.Stop)
	if zoneErr != nil || startErr != nil || stopErr != nil {
		return nil
	}
	length := (stop.Sub(start) + 24*time.Hour) % (24 * time.Hour)
	year, month, today := t.In(zone).Date()
	var windows []window
	for date := today - 2; date <= today+15; date++ {
		reading := time.Date(year, month, date, start.Hour(), start.Minute(), 0, 0, time.UTC)
		if slices.Contains(s.Days, strings.ToLower(reading.Format("Mon"))) {
			windows = append(windows,
				window{whenClocksReach(reading, zone), whenClocksReach(reading.Add(length), zone)})
		}
	}
	return windows
}

// whenClocksReach returns the first moment at which the clocks of zone have reached a reading, which is given as if in
// UTC. A repeated time counts the first time, and a skipped one when the clocks jump; time.Date promises neither.
func whenClocksReach(reading time.Time, zone *time.Location) time.Time {
	offset := func(t time.Time) time.Duration {
		_, seconds := t.In(zone).Zone()
		return time.Duration(seconds) * time.Second
	}
	before, after := offset(reading.AddDate(0, 0, -1)), offset(reading.AddDate(0, 0, 1))
	for _, guess := range []time.Duration{before, after} {
		if t := reading.Add(-guess); offset(t) == guess {
			return t
		}
	}
	jump, _ := reading.Add(-before).In(zone).ZoneBounds()
	return jump
}
