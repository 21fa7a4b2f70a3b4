import { screen, waitFor, within } from '@testing-library/react';
import { aResource, aRun, inTurn, problem, type Handler } from '@rigger/testing';
import { fill, press, show } from '../../__testUtils__/show';
import { InputsDialog } from './InputsDialog';
import { UpgradeDialog } from './UpgradeDialog';

const ASK = 'POST /v1/requests';

const text = (name: string, more = {}) => ({
  name,
  type: 'string',
  shape: { kind: 'string' },
  description: '',
  required: false,
  ...more,
});

const resource = aResource({
  blueprint: 'queue',
  blueprint_digest: 'old',
  inputs: { delay: '5', legacy: 'on' },
  sensitive_inputs: ['token'],
});

async function open(Dialog: typeof InputsDialog, more: Record<string, Handler> = {}) {
  const routes = {
    'GET /v1/blueprint-versions': () => ({
      items: [
        { digest: 'new', label: 'v2', current: true },
        { digest: 'old', label: 'v1', retired_at: '2026-01-01T00:00:00Z' },
      ],
    }),
    'GET /v1/blueprints/queue/versions/old': () => ({
      variables: [
        text('delay'),
        text('legacy', { title: 'Legacy mode' }),
        text('token', { sensitive: true }),
        text('size', { default: 'small' }),
      ],
    }),
    'GET /v1/blueprints/queue/versions/new': () => ({
      variables: [
        text('delay'),
        text('size', { default: 'large' }),
        text('tier', { required: true }),
      ],
    }),
    [ASK]: () => ({ resource, run: aRun() }),
    ...more,
  };
  const nothing = () => {};
  const { callsTo } = await show(
    <Dialog resource={resource} onChange={nothing} onSubmitted={nothing} onClose={nothing} />,
    { routes },
  );
  return () => callsTo(ASK).map(call => call.body);
}

it('edits the inputs of the version that the resource is on', async () => {
  const sent = await open(InputsDialog);
  await screen.findByLabelText('Legacy mode');
  expect(screen.queryByLabelText('Tier')).toBeNull();
  fill('Legacy mode', 'off');
  await press('Preview');
  await waitFor(() => expect(sent()).toHaveLength(1));
  expect(sent()[0]).toHaveProperty('inputs', { legacy: 'off' });
});

it('shows what an upgrade drops, and asks for what it needs', async () => {
  const sent = await open(UpgradeDialog);
  await screen.findByText('Legacy mode: on');
  screen.getByText('Token: a secret');
  const changed = within(screen.getByRole('group', { name: 'New or changed inputs' }));
  expect(changed.getAllByRole('textbox').map(box => box.getAttribute('aria-label'))).toEqual([
    'Tier',
    'Size',
  ]);
  changed.getByText('Its default changes. It was small.');

  await press('Preview');
  await waitFor(() => expect(document.activeElement).toBe(screen.getByLabelText('Tier')));
  fill('Tier', 'gold');
  await press('Preview');
  await waitFor(() => expect(sent()).toHaveLength(1));
  expect(sent()[0]).toMatchObject({ upgrade: true, preview: true });
  expect(sent()[0]).toHaveProperty('inputs', { tier: 'gold' });
});

describe.each([
  ['Edit inputs', InputsDialog, 'Legacy mode', { legacy: 'mine' }],
  ['Upgrade', UpgradeDialog, 'Tier', { tier: 'mine' }],
])('%s', (_, Dialog, title, inputs) => {
  it('loads values that changed meanwhile, and keeps what was typed elsewhere', async () => {
    const present = { ...resource, revision: 2, inputs: { ...resource.inputs, delay: '9' } };
    const sent = await open(Dialog, {
      'GET /v1/resources/res-1': () => present,
      [ASK]: inTurn(problem(412, 'precondition_failed', 'It has changed.'), () => ({
        resource,
        run: aRun(),
      })),
    });
    await screen.findByLabelText(title);
    fill(title, 'mine');
    fill('Delay', '6');
    await press('Preview');
    await screen.findByText('It has changed.');
    await press('Load the present values');

    await screen.findByText('Changed: Delay. Make your own change to Delay again.');
    expect(screen.getByLabelText<HTMLInputElement>('Delay').value).toBe('9');
    await press('Preview');
    await waitFor(() => expect(sent()).toMatchObject([{ if_revision: 1 }, { if_revision: 2 }]));
    expect(sent()[1]).toHaveProperty('inputs', inputs);
  });

  it('goes back from its preview to the draft, and cancels the run', async () => {
    const run = aRun({ status: 'planning' });
    const cancel = jest.fn(() => aRun({ status: 'cancelled' }));
    await open(Dialog, {
      [ASK]: () => ({ resource, run }),
      'GET /v1/runs/run-1': () => (cancel.mock.calls.length ? aRun({ status: 'cancelled' }) : run),
      'POST /v1/runs/run-1/cancel': cancel,
    });
    await screen.findByLabelText(title);
    fill(title, 'mine');
    await press('Preview');
    await press('Back to editing');

    expect((await screen.findByLabelText<HTMLInputElement>(title)).value).toBe('mine');
    expect(cancel).toHaveBeenCalledTimes(1);
  });
});
