import { fireEvent, screen, waitFor, within } from '@testing-library/react';
import type { Snapshot } from '@rigger/backstage-plugin-common';
import {
  aBlueprint,
  aResource,
  aRun,
  aVariable,
  problem,
  shapes,
  type Handler,
} from '@rigger/testing';
import { fill, press, show } from '../__testUtils__/show';
import { inherited } from '../service/promotion';
import { Snapshots } from './Snapshots';

const destroyed = aResource({ name: 'orders', blueprint: 'db', status: 'destroyed' });
const LIST = 'GET /v1/resources/res-1/snapshots';

const aSnapshot = (name: string, ready = true): Snapshot => ({
  name,
  full_name: `full:${name}`,
  automated: false,
  ready,
  status: ready ? 'available' : 'creating',
  size_gb: 30,
});
const restore = {
  action: 'apply',
  name: 'orders',
  if_revision: 0,
  inputs: { storage_gb: 30, size: 'small' },
  deliver: { vault_path: 'orders/db' },
};
const variables = [
  aVariable('storage_gb', shapes.number),
  aVariable('size', shapes.string, { title: 'Size' }),
  aVariable('restore_from', shapes.string, { snapshot_of: 'database' }),
];

it('restores a destroyed resource with the inputs that it had', async () => {
  const items = [aSnapshot('coming', false), aSnapshot('final')];
  const { callsTo } = await show(<Snapshots resource={destroyed} />, {
    routes: {
      [LIST]: () => ({ items, input: 'restore_from', restore }),
      'GET /v1/blueprints/db/versions/current': () => aBlueprint(variables),
      'POST /v1/requests': () => ({ resource: destroyed, run: aRun() }),
      'GET /v1/runs/run-1': () => aRun(),
    },
  });
  const button = async (name: string) =>
    within(await screen.findByRole('group', { name })).getByRole('button');
  expect(await button('coming')).toHaveProperty('disabled', true);
  fireEvent.click(await button('final'));
  await screen.findByDisplayValue('small');
  fill('Size', 'large');
  await press('Preview');
  await screen.findByText('Plan for web-1');
  expect(callsTo('POST /v1/requests')[0].body).toEqual({
    ...restore,
    inputs: { storage_gb: 30, size: 'large', restore_from: 'final' },
    references: {},
    preview: true,
  });
});

async function openRestore(groups: string[], answer: Handler) {
  const rigger = await show(<Snapshots resource={destroyed} />, {
    routes: {
      [LIST]: () => ({ items: [aSnapshot('final')], input: 'restore_from', restore }),
      'GET /v1/me': () => ({ user: 'user:default/guest', groups, admin: false }),
      'GET /v1/blueprints/db/versions/current': () => aBlueprint(variables),
      'POST /v1/requests': answer,
      'GET /v1/runs/run-1': () => aRun(),
    },
  });
  await press('Restore');
  await screen.findByDisplayValue('small');
  return rigger;
}

it("restores another team's snapshot for the caller's own team", async () => {
  const owner = 'group:default/others';
  const { callsTo } = await openRestore([owner], () => ({ resource: destroyed, run: aRun() }));
  await screen.findByText(/may wait for its consent/);
  await press('Preview');
  await screen.findByText('Plan for web-1');
  expect(callsTo('POST /v1/requests')[0].body).toMatchObject({ owner });
});

it('says at the name that it is taken', async () => {
  await openRestore(
    [destroyed.owner],
    problem(412, 'precondition_failed', 'orders exists already.'),
  );
  await press('Preview');
  await screen.findByText('orders exists already. Choose another name.');
  expect(screen.getByLabelText('Name').getAttribute('aria-invalid')).toBe('true');
  expect(screen.queryByText('Load the present values')).toBeNull();
});

it('says why it cannot list them', async () => {
  const routes = { [LIST]: problem(502, 'access_denied', 'The role may not look.') };
  await show(<Snapshots resource={destroyed} />, { routes });
  expect((await screen.findByRole('alert')).textContent).toContain('The role may not look.');
});

it('shows nothing for a blueprint that takes no snapshot', async () => {
  const routes = { [LIST]: () => ({ items: [] }) };
  const { callsTo } = await show(<Snapshots resource={destroyed} />, { routes });
  await waitFor(() => expect(callsTo(LIST)).toHaveLength(1));
  expect(screen.queryByText('Snapshots')).toBeNull();
});

it("shows a promotion with the sibling's own snapshot", () => {
  const source = aResource({ inputs: { size: 'large', restore_from: 'of-dev' } });
  const offer = { source, promotion: { environment: 'prod' } };
  expect(inherited(offer, [], variables).inputs).toEqual({ size: 'large' });
  const target = aResource({ inputs: { restore_from: 'of-prod' } });
  expect(inherited({ ...offer, target }, [], variables).inputs).toEqual({
    size: 'large',
    restore_from: 'of-prod',
  });
});
