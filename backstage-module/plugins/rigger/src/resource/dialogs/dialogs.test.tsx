import { fireEvent, screen, waitFor } from '@testing-library/react';
import type { Outlook, Resource } from '@rigger/backstage-plugin-common';
import { aResource, aRun, problem, type Handler } from '@rigger/testing';
import { fill, press, show } from '../../__testUtils__/show';
import { ExpiryDialog } from './ExpiryDialog';
import { InputsDialog } from './InputsDialog';
import { ScheduleDialog } from './ScheduleDialog';

const LOOK = 'POST /v1/resources/res-1/settings/validate';
const SAVE = 'PATCH /v1/resources/res-1';
const ASK = 'POST /v1/requests';

const schedule = { days: ['mon'], start: '08:00', stop: '18:00', time_zone: 'Europe/Berlin' };
const offHours: Outlook = {
  off_hours: true,
  next_start: '2099-01-05T07:00:00Z',
  next_stop: '2099-01-05T17:00:00Z',
};

function refuse(field: string, detail: string): Handler {
  return (_call, res) => {
    res.writeHead(422).end(JSON.stringify({ code: 'invalid_request', field, detail }));
  };
}

async function open(
  Dialog: typeof ExpiryDialog,
  routes: Record<string, Handler>,
  changes: Partial<Resource> = {},
) {
  const resource = aResource({ schedule, ...changes });
  const onClose = jest.fn();
  const page = await show(
    <Dialog resource={resource} onChange={() => {}} onSubmitted={() => {}} onClose={onClose} />,
    { routes: { [SAVE]: () => resource, [ASK]: () => ({ resource, run: aRun() }), ...routes } },
  );
  return { ...page, closed: () => waitFor(() => expect(onClose).toHaveBeenCalled()) };
}

const says = (text: RegExp) =>
  waitFor(() => expect(screen.getByRole('status').textContent).toMatch(text));

describe('a schedule that is saved outside its hours', () => {
  it('stops the instance, having said so', async () => {
    const page = await open(ScheduleDialog, { [LOOK]: () => offHours });
    await says(/outside these hours.*stops when you save, and starts in .*Mon 5 Jan 2099, 08:00/);
    await press('Save');
    await page.closed();
    expect(page.callsTo(SAVE).map(call => call.body)).toEqual([{ schedule }]);
    expect(page.callsTo(ASK).map(call => call.body)).toEqual([{ action: 'stop', name: 'web-1' }]);
  });

  it('can leave it running until the next stop', async () => {
    const page = await open(ScheduleDialog, { [LOOK]: () => offHours });
    fireEvent.click(await screen.findByLabelText('Stop it now'));
    await says(/keeps running, and stops in .*Mon 5 Jan 2099, 18:00/);
    await press('Save');
    await page.closed();
    expect(page.callsTo(ASK)).toEqual([]);
  });

  it('says what was done when only the stop is refused', async () => {
    const busy = problem(409, 'run_active', 'web-1 is busy.');
    await open(ScheduleDialog, { [LOOK]: () => offHours, [ASK]: busy });
    await says(/stops when you save/);
    await press('Save');
    expect((await screen.findByRole('alert')).textContent).toBe(
      'The hours are saved, but the instance did not stop. web-1 is busy.',
    );
  });
});

it('leaves a stopped instance stopped within its hours', async () => {
  const inHours = () => ({ ...offHours, off_hours: false });
  await open(ScheduleDialog, { [LOOK]: inHours }, { status: 'stopped' });
  await says(/within these hours.*stays stopped, and starts in /);
  expect(screen.getByLabelText<HTMLInputElement>('Start it now').checked).toBe(false);
});

it('shows a refusal once, at its field', async () => {
  await open(ScheduleDialog, { [LOOK]: refuse('schedule.stop', 'No such time.') });
  const alert = await screen.findByRole('alert');
  expect(alert.textContent).toBe('No such time.');
  expect(screen.getByLabelText('Stop at').getAttribute('aria-describedby')).toContain(alert.id);
  expect(screen.getByLabelText('Stop at').getAttribute('aria-invalid')).toBe('true');
  expect(screen.getByLabelText('Start at').getAttribute('aria-invalid')).toBeNull();
});

it('takes a refusal away once its input is edited', async () => {
  const variables = [{ name: 'rules', type: 'any', description: '' }];
  await open(InputsDialog, {
    'GET /v1/blueprints/aws-ec2/versions/digest': () => ({ variables }),
    [ASK]: refuse('inputs.rules[0].port', 'No such port.'),
  });
  const rules = await screen.findByRole('textbox', { name: 'Rules' });
  await press('Preview');
  const alert = await screen.findByRole('alert');
  expect(rules.getAttribute('aria-describedby')).toContain(alert.parentElement?.id);
  fireEvent.change(rules, { target: { value: '[]' } });
  expect(screen.queryByRole('alert')).toBeNull();
});

it('says exactly when an expiry falls before it is saved', async () => {
  const expires_at = new Date(Date.now() + 36 * 3_600_000).toISOString();
  const page = await open(ExpiryDialog, { [LOOK]: () => ({ off_hours: false, expires_at }) });
  fill('Destroy after', '1 day 12 hours');
  await says(/^Rigger will destroy web-1 in 1 day 12 hours \(\w+ \d+ \w+.*, \d\d:\d\d .+\)\.$/);
  expect(page.callsTo(LOOK)[0].body).toEqual({ ttl: '1 day 12 hours' });
  expect(page.callsTo(SAVE)).toEqual([]);
});

it('previews an apply of an expiry that a rule holds', async () => {
  const held: Handler = (_call, res) => {
    res.writeHead(409).end(JSON.stringify({ code: 'review_required', detail: 'It needs one.' }));
  };
  const page = await open(ExpiryDialog, { [LOOK]: held, [SAVE]: held });
  fill('Destroy after', 'never');
  await screen.findByText('It needs one.');
  await press('Preview');
  await page.closed();
  expect(page.callsTo(ASK).map(call => call.body)).toEqual([
    { action: 'apply', name: 'web-1', ttl: 'never', preview: true },
  ]);
});
