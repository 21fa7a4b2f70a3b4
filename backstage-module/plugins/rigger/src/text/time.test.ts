import { describeSchedule, duration, exactTime, relativeTime } from './time';

it.each([
  [-5, '0.0 s'],
  [1_240, '1.2 s'],
  [9_960, '10 s'],
  [59_600, '1 min 0 s'],
  [3_725_000, '1 h 2 min'],
])('writes %d ms as %s', (ms, expected) => {
  expect(duration(ms)).toBe(expected);
});

it.each([
  [undefined, 'Mon–Fri'],
  [['wed', 'mon', 'tue'], 'Mon–Wed'],
  [['mon', 'wed', 'fri'], 'Mon, Wed, Fri'],
  [['sat', 'sun'], 'Sat, Sun'],
])('writes the days %j as %s', (days, expected) => {
  const schedule = { days, start: '08:00', stop: '18:00', time_zone: 'UTC' };
  expect(describeSchedule(schedule)).toBe(`${expected} 08:00–18:00 (UTC)`);
});

it.each([
  [36 * 60, 'in 1 day 12 hours'],
  [72 * 60 - 5, 'in 3 days'],
  [24 * 60 - 1, 'in 23 hours 59 minutes'],
  [60, 'in 1 hour'],
  [0.2, 'in 1 minute'],
  [-0.5, 'just now'],
  [-150, '2 hours ago'],
])('writes a distance of %d minutes as %s', (minutes, expected) => {
  expect(relativeTime(new Date(minutes * 60_000).toISOString(), 0)).toBe(expected);
});

it('names the zone of an exact time', () => {
  expect(exactTime('2020-07-06T16:00:00Z', 'America/New_York')).toBe('Mon 6 Jul 2020, 12:00 EDT');
});
