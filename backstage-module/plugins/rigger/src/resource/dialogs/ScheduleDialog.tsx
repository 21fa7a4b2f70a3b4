import { useState } from 'react';
import { Checkbox, CheckboxGroup, Grid, Select, Switch, TextField } from '@backstage/ui';
import type { Schedule } from '@rigger/backstage-plugin-common';
import { FormDialog } from '../../parts/FormDialog';
import { dayName, DAYS, WEEKDAYS } from '../../text/time';
import type { DialogProps } from '../props';

/** Sets or removes the working hours of an instance. */
export function ScheduleDialog({ resource, onChange, onClose }: DialogProps) {
  const [enabled, setEnabled] = useState(true);
  const [schedule, setSchedule] = useState<Required<Schedule>>({
    time_zone: new Intl.DateTimeFormat().resolvedOptions().timeZone,
    days: WEEKDAYS,
    start: '08:00',
    stop: '18:00',
    ...resource.schedule,
  });
  const edit = (fields: Schedule) => setSchedule({ ...schedule, ...fields });
  const zones = new Set(['UTC', schedule.time_zone, ...Intl.supportedValuesOf('timeZone')]);

  return (
    <FormDialog
      title={`Working hours of ${resource.name}`}
      submitLabel="Save"
      ready={!enabled || schedule.days.length > 0}
      onSubmit={rigger =>
        rigger.updateSettings(resource.id, { schedule: enabled ? schedule : {} }).then(onChange)
      }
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
            {dayName(day)}
          </Checkbox>
        ))}
      </CheckboxGroup>
      <Grid.Root columns="2">
        <TextField
          label="Start at"
          isDisabled={!enabled}
          value={schedule.start}
          onChange={start => edit({ start })}
        />
        <TextField
          label="Stop at"
          isDisabled={!enabled}
          value={schedule.stop}
          onChange={stop => edit({ stop })}
        />
      </Grid.Root>
      <Select
        label="Time zone"
        search
        isDisabled={!enabled}
        value={schedule.time_zone}
        onChange={zone => edit({ time_zone: String(zone) })}
        options={[...zones].map(id => ({ id, label: id }))}
      />
    </FormDialog>
  );
}
