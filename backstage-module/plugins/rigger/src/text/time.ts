import type { Schedule } from '@rigger/backstage-plugin-common';

export const DAYS = ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'];
export const WEEKDAYS = DAYS.slice(0, 5);

/** A length of time in its two largest units. */
export function duration(ms: number): string {
  const tenths = Math.max(0, Math.round(ms / 100));
  if (tenths < 100) return `${(tenths / 10).toFixed(1)} s`;
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return `${seconds} s`;
  const minutes = Math.floor(seconds / 60);
  if (minutes < 60) return `${minutes} min ${seconds % 60} s`;
  return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export function dayName(day: string): string {
  return day.charAt(0).toUpperCase() + day.slice(1);
}

/** Such as "Mon–Fri 08:00–18:00 (Europe/Berlin)". */
export function describeSchedule({ days, start, stop, time_zone }: Schedule): string {
  const chosen = days?.length ? DAYS.filter(day => days.includes(day)) : WEEKDAYS;
  const names = chosen.map(dayName);
  const isRange = chosen.length > 2 && DAYS.join().includes(chosen.join());
  const when = isRange ? `${names[0]}–${names.at(-1)}` : names.join(', ');
  return `${when} ${start}–${stop} (${time_zone})`;
}
