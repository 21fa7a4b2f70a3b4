import useInterval from 'react-use/esm/useInterval';
import useUpdate from 'react-use/esm/useUpdate';
import { DateTime } from 'luxon';

/** A moment relative to now, with the exact time as its tooltip. */
export function When({ time }: { time: string }) {
  useInterval(useUpdate(), 30_000);
  const moment = DateTime.fromISO(time, { locale: 'en' });
  const seconds = moment.diffNow().as('seconds');
  return (
    <time dateTime={time} title={moment.toLocaleString(DateTime.DATETIME_FULL_WITH_SECONDS)}>
      {seconds < 1 && seconds > -60 ? 'just now' : moment.toRelative({ rounding: 'round' })}
    </time>
  );
}
