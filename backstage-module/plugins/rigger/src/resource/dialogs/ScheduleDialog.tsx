import { useState } from 'react';
import { Checkbox, CheckboxGroup, Grid, Switch, Text } from '@backstage/ui';
import type { Outlook, RiggerClient, Schedule } from '@rigger/backstage-plugin-common';
import { useOutlook } from '../../data/useOutlook';
import { SelectAt, TextAt } from '../../parts/AtField';
import { FormDialog } from '../../parts/FormDialog';
import { When } from '../../parts/When';
import { words } from '../../text/names';
import { DAYS, WEEKDAYS } from '../../text/time';
import { arrange, needsReview, request, type DialogProps } from '../props';
import { ReviewNote } from './ReviewNote';

type Power = 'start' | 'stop';

/** What would bring an instance in line with its hours at once. The schedule itself never does. */
function catchUpFor(status: string, outlook?: Outlook): Power | undefined {
  if (status === 'ready' && outlook?.off_hours) return 'stop';
  return status === 'stopped' && outlook && !outlook.off_hours ? 'start' : undefined;
}

function Consequence(props: { outlook: Outlook; zone: string; stopped: boolean; now?: Power }) {
  const { outlook, zone, now } = props;
  const stopped = now ? now === 'stop' : props.stopped;
  const next = stopped ? outlook.next_start : outlook.next_stop;
  const meanwhile = stopped ? 'stays stopped' : 'keeps running';
  return (
    <>
      It is now {outlook.off_hours ? 'outside' : 'within'} these hours. The instance{' '}
      {now ? `${now}s when you save` : meanwhile}, and {stopped ? 'starts' : 'stops'}{' '}
      {next && <When time={next} zone={zone} />}.
    </>
  );
}

/** Sets or removes the working hours of an instance, and says what that leads to. */
export function ScheduleDialog(props: DialogProps) {
  const { resource, onClose } = props;
  const [enabled, setEnabled] = useState(true);
  const [schedule, setSchedule] = useState<Required<Schedule>>({
    time_zone: new Intl.DateTimeFormat().resolvedOptions().timeZone,
    days: WEEKDAYS,
    start: '08:00',
    stop: '18:00',
    ...resource.schedule,
  });
  // A stopped instance was stopped on purpose, so it is not started unasked.
  const [ticked, setTicked] = useState({ stop: true, start: false });
  const edit = (fields: Schedule) => setSchedule({ ...schedule, ...fields });
  const zones = new Set(['UTC', schedule.time_zone, ...Intl.supportedValuesOf('timeZone')]);

  const complete = enabled && schedule.days.length > 0;
  const outlook = useOutlook(resource.id, complete ? { schedule } : undefined);
  const stopped = ['stopped', 'stopping'].includes(resource.status);
  const held = needsReview(outlook.error);
  const needed = catchUpFor(resource.status, outlook.value);
  const offered = needed && !resource.denied?.[needed] ? needed : undefined;
  const now = offered && ticked[offered] ? offered : undefined;

  async function save(rigger: RiggerClient) {
    const saved = await arrange(props, { schedule: enabled ? schedule : {} })(rigger);
    if (!saved || !now) return;
    await request(props, { action: now })(rigger).catch((cause: Error) => {
      throw new Error(`The hours are saved, but the instance did not ${now}. ${cause.message}`);
    });
  }
  const clock = (key: Power) => (
    <TextAt
      name={`schedule.${key}`}

      label={`${words(key)} at`}
      isDisabled={!enabled}
      value={schedule[key]}
      onChange={time => edit({ [key]: time })}
    />
  );

  return (
    <FormDialog
      title={`Working hours of ${resource.name}`}
      submitLabel={held ? 'Preview' : 'Save'}
      // Saving may stop the instance, so it waits until the dialog has said so.
      ready={!enabled || !!(outlook.value ?? outlook.error)}
      refusal={held ? undefined : outlook.error}
      onSubmit={save}
      onClose={onClose}
    >
      <Switch label="Run during these hours only" isSelected={enabled} onChange={setEnabled} />
      <CheckboxGroup
        label="Days"
        orientation="horizontal"
        isDisabled={!enabled}
        value={schedule.days}
        onChange={days => edit({ days })}
      >
        {DAYS.map(day => (
          <Checkbox key={day} value={day}>
            {words(day)}
          </Checkbox>
        ))}
      </CheckboxGroup>
      <Grid.Root columns="2">
        {clock('start')}
        {clock('stop')}
      </Grid.Root>
      <SelectAt
        name="schedule.time_zone"

        label="Time zone"
        search
        isDisabled={!enabled}
        value={schedule.time_zone}
        onChange={zone => edit({ time_zone: zone })}
        options={[...zones].map(id => ({ id, label: id }))}
      />
      {/* Its room is kept, so that the fields do not move while the answer is on its way. */}
      <div style={{ minHeight: 76 }}>
        <Text as="p" role="status" weight="bold" style={{ marginBottom: 12 }}>
          {!enabled &&
            `The instance stays ${stopped ? 'stopped' : 'running'} until you change that.`}
          {enabled && !complete && 'Choose at least one day.'}
          {outlook.value && (
            <Consequence
              outlook={outlook.value}
              zone={schedule.time_zone}
              stopped={stopped}
              now={now}
            />
          )}
        </Text>
        {offered && (
          <Checkbox
            isSelected={ticked[offered]}
            onChange={on => setTicked({ ...ticked, [offered]: on })}
          >
            {words(offered)} it now
          </Checkbox>
        )}
      </div>
      <ReviewNote error={outlook.error} />
    </FormDialog>
  );
}
