import { describeSchedule, duration } from './time';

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
