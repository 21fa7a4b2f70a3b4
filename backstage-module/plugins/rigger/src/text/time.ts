import { DateTime } from 'luxon';
import type { Schedule } from '@rigger/backstage-plugin-common';
import { count, words } from './names';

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

/** How far off a moment is. What lies ahead gets two units, because people plan by it. */
export function relativeTime(time: string, now = Date.now()): string {
  const ms = Date.parse(time) - now;
  if (ms < 1_000 && ms > -60_000) return 'just now';
  const minutes = Math.max(1, Math.round(Math.abs(ms) / 60_000));
  const hours = Math.round(minutes / 60);
  const amounts =
    minutes < 24 * 60
      ? { hour: Math.floor(minutes / 60), minute: minutes % 60 }
      : { day: Math.floor(hours / 24), hour: hours % 24 };
  const parts = Object.entries(amounts).flatMap(([unit, n]) => (n ? count(n, unit) : []));
  return ms > 0 ? `in ${parts.join(' ')}` : `${parts[0]} ago`;
}

/** Such as "Mon 5 Jan, 18:00 UTC", with the year if it is another. */
export function exactTime(time: string, zone?: string): string {
  const zoned = DateTime.fromISO(time, { locale: 'en', zone });
  // Rigger may know a zone that the browser does not.
  const moment = zoned.isValid ? zoned : DateTime.fromISO(time, { locale: 'en' });
  const year = moment.year === DateTime.now().year ? '' : ' yyyy';
  return moment.toFormat(`ccc d LLL${year}, HH:mm ZZZZ`);
}

/** Whether a schedule starts or stops the instance at a moment. */
export function turnAt({ start, stop, time_zone }: Schedule, time: string): string | undefined {
  const clock = DateTime.fromISO(time, { locale: 'en', zone: time_zone }).toFormat('HH:mm');
  if (clock === start) return 'starts';
  return clock === stop ? 'stops' : undefined;
}

/** Such as "Mon–Fri 08:00–18:00 (Europe/Berlin)". */
export function describeSchedule({ days, start, stop, time_zone }: Schedule): string {
  const chosen = days?.length ? DAYS.filter(day => days.includes(day)) : WEEKDAYS;
  const names = chosen.map(words);
  const isRange = chosen.length > 2 && DAYS.join().includes(chosen.join());
  const when = isRange ? `${names[0]}–${names.at(-1)}` : names.join(', ');
  return `${when} ${start}–${stop} (${time_zone})`;
}
