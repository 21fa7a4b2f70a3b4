import { screen, waitFor } from '@testing-library/react';
import { aResource, aRun } from '@rigger/testing';
import { press, show } from '../../__testUtils__/show';
import { Blueprints } from '../../fleet/Blueprints';
import { PlanView } from '../../run/PlanView';
import { Facts } from '../Facts';
import { RollbackDialog } from './RollbackDialog';
import { UpgradeDialog } from './UpgradeDialog';

const ASK = 'POST /v1/requests';
const RANDOM = 'hashicorp/random';
const MOVE = 'hashicorp/random from 3.1.0 to 3.9.0';

const resource = aResource({
  blueprint: 'token',
  blueprint_digest: 'new',
  providers: { [RANDOM]: '3.1.0' },
  newer_providers: { [RANDOM]: '3.9.0' },
  previous: { blueprint_digest: 'old', revision: 1, providers: { [RANDOM]: '2.3.0' } },
});
const nothing = () => {};
const props = { resource, onChange: nothing, onSubmitted: nothing, onClose: nothing };
const providers = [{ source: RANDOM, version: '3.1.0', resources: 2, newer: '3.9.0' }];
const routes = {
  'GET /v1/blueprint-versions': () => ({
    items: [
      { blueprint: 'token', digest: 'new', label: 'v2', current: true, resources: 2, providers },
      { blueprint: 'token', digest: 'old', label: 'v1', resources: 0 },
    ],
  }),
  [ASK]: () => ({ resource, run: aRun() }),
};

it.each([
  [UpgradeDialog, [`It moves the provider ${MOVE}.`], { upgrade: true }],
  [
    RollbackDialog,
    [
      'It goes back to version v1 of token.',
      'It takes back the provider hashicorp/random from 3.1.0 to 2.3.0.',
    ],
    { rollback: true },
  ],
])('previews a move of the providers (%#)', async (Dialog, sentences, fields) => {
  const { callsTo } = await show(<Dialog {...props} />, { routes });
  for (const sentence of sentences) await screen.findByText(sentence);
  await press('Preview');
  await waitFor(() => expect(callsTo(ASK)).toHaveLength(1));
  expect(callsTo(ASK)[0].body).toMatchObject({ ...fields, action: 'apply', preview: true });
});

it('shows on the card that only a provider is behind', async () => {
  await show(<Facts {...props} />, { routes });
  expect(await screen.findByText('hashicorp/random 3.1.0')).toBeTruthy();
  expect(screen.getByText('An upgrade brings hashicorp/random 3.9.0')).toBeTruthy();
});

it('offers a rollout of a current version whose provider is behind', async () => {
  await show(<Blueprints />, { routes });
  expect(await screen.findByRole('button', { name: 'Roll out token' })).toBeTruthy();
  expect(screen.getByText('2 resources, which can have 3.9.0')).toBeTruthy();
});

it('shows the move in a plan that is otherwise empty', async () => {
  const moves = [{ source: RANDOM, before: '3.1.0', after: '3.9.0' }];
  await show(<PlanView plan={{ add: 0, change: 0, destroy: 0, digest: 'd', providers: moves }} />);
  expect(screen.getByRole('table', { name: 'Providers' }).textContent).toMatch(/3\.1\.0.*3\.9\.0/);
  expect(screen.getByText('Nothing changes in the cloud')).toBeTruthy();
});
