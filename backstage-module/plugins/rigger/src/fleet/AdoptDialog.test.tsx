import { catalogApiRef } from '@backstage/plugin-catalog-react';
import { fireEvent, screen, waitFor } from '@testing-library/react';
import type { Choices, Discovery } from '@rigger/backstage-plugin-common';
import { aRun } from '@rigger/testing';
import { fill, press, show } from '../__testUtils__/show';
import { AdoptDialog } from './AdoptDialog';

const ASK = 'POST /v1/requests';

const found: Discovery = {
  account_id: '210987654321',
  region: 'us-east-1',
  blueprint: 'aws-s3-bucket',
  cloud_id: 'archive',
  name: 'archive',
  tags: {},
  seen_at: '2026-01-01T00:00:00Z',
};
const catalog = {
  getEntities: async () => ({ items: [{ kind: 'Group', metadata: { name: 'team-a' } }] }),
};

async function choose(label: RegExp, option: string) {
  fireEvent.click(await screen.findByRole('button', { name: label }));
  fireEvent.click(await screen.findByRole('option', { name: option }));
}

async function open(choices: Partial<Choices>) {
  const { callsTo } = await show(<AdoptDialog found={found} onClose={() => {}} />, {
    routes: { 'GET /v1/options': () => choices, [ASK]: () => ({ run: aRun() }) },
    apis: [[catalogApiRef, catalog]],
  });
  await choose(/Owner/, 'team-a');
  await screen.findByRole('button', { name: /Environment/ });
  async function adopt() {
    await press('Adopt');
    await waitFor(() => expect(callsTo(ASK)).toHaveLength(1));
    return callsTo(ASK)[0].body;
  }
  return { callsTo, adopt };
}

it("adopts into the one environment that uses the object's account", async () => {
  const page = await open({ environments: [{ name: 'prod' }], environment_required: true });
  const accounts = page.callsTo('GET /v1/options').map(({ query }) => query.get('account'));
  expect(accounts).toContain(found.account_id);
  expect(await page.adopt()).toMatchObject({ environment: 'prod', owner: 'group:default/team-a' });
});

it('has a person choose among several, and give an expiry where one is due', async () => {
  const environments = [{ name: 'prod' }, { name: 'trial' }];
  const page = await open({ environments, environment_required: true, max_ttl: '30d' });
  expect(screen.getByRole<HTMLButtonElement>('button', { name: 'Adopt' }).disabled).toBe(true);
  await choose(/Environment/, 'trial');
  await screen.findByLabelText('Destroy after');
  fill('Destroy after', '7d');
  expect(await page.adopt()).toMatchObject({ environment: 'trial', ttl: '7d' });
});

it("leaves an object of the owner's own account without an environment", async () => {
  const page = await open({ environments: [{ name: 'dev' }] });
  expect(await page.adopt()).not.toHaveProperty('environment');
});
