import { screen, waitFor } from '@testing-library/react';
import { aResource, aRun, inTurn, problem, type Handler } from '@rigger/testing';
import { fill, press, show } from '../../__testUtils__/show';
import { ServiceDialog } from './ServiceDialog';
import { ShareDialog } from './ShareDialog';

const ASK = 'POST /v1/requests';

const resource = aResource({ shared_with: ['group:default/b', 'group:default/c'] });
const accepted = () => ({ resource, run: aRun() });

async function open(Dialog: typeof ShareDialog, routes: Record<string, Handler>) {
  const nothing = () => {};
  const { callsTo } = await show(
    <Dialog resource={resource} onChange={nothing} onSubmitted={nothing} onClose={nothing} />,
    { routes },
  );
  return () => callsTo(ASK).map(call => call.body);
}

it('keeps an owner that a teammate has shared with meanwhile', async () => {
  const shared_with = ['b', 'c', 'theirs'].map(name => `group:default/${name}`);
  const sent = await open(ShareDialog, {
    'GET /v1/resources/res-1': () => ({ ...resource, revision: 2, shared_with }),
    [ASK]: inTurn(problem(412, 'precondition_failed', 'It has changed.'), accepted),
  });
  fill('Shared with', 'b, mine');
  await press('Preview');
  await press('Load the present values');
  await screen.findByDisplayValue('b, theirs, mine');
  await waitFor(() => expect(screen.queryByText('It has changed.')).toBeNull());
  await press('Preview');

  await waitFor(() => expect(sent()).toMatchObject([{ if_revision: 1 }, { if_revision: 2 }]));
  expect(sent()[1]).toHaveProperty('shared_with', ['b', 'theirs', 'mine']);
});

it('connects to a service without sending the fields that were left alone', async () => {
  const sent = await open(ServiceDialog, { [ASK]: accepted });
  fill('Secret in Vault', 'orders/db');
  await press('Preview');

  const deliver = { vault_path: 'orders/db' };
  const request = { action: 'apply', name: 'web-1', deliver, preview: true };
  await waitFor(() => expect(sent()).toEqual([request]));
});
