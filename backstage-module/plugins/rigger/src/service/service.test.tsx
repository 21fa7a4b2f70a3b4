import type { Entity } from '@backstage/catalog-model';
import { catalogApiRef, EntityProvider } from '@backstage/plugin-catalog-react';
import { aResource } from '@rigger/testing';
import { screen, waitFor, within } from '@testing-library/react';
import { fill, show } from '../__testUtils__/show';
import { ServiceDialog } from '../resource/dialogs/ServiceDialog';
import { ResourcesCard } from './ResourcesCard';

const ownedBy = (name: string, team: string): Entity => ({
  apiVersion: 'backstage.io/v1alpha1',
  kind: 'Component',
  metadata: { name },
  relations: [{ type: 'ownedBy', targetRef: `group:default/${team}` }],
});
const entities: Record<string, Entity> = {
  'component:default/orders': ownedBy('orders', 'team-a'),
  'component:default/billing': ownedBy('billing', 'team-b'),
};
const catalog = {
  getEntities: async () => ({ items: [] }),
  getEntityByRef: async (ref: string) => entities[ref],
};

it("lists other owners' resources apart, and out of the total", async () => {
  const items = [
    aResource({ id: '1', name: 'own', cost: { monthly_usd: 10 } }),
    aResource({
      id: '2',
      name: 'planted',
      owner: 'group:default/team-b',
      cost: { monthly_usd: 500 },
    }),
  ];
  await show(
    <EntityProvider entity={entities['component:default/orders']}>
      <ResourcesCard />
    </EntityProvider>,
    { routes: { 'GET /v1/resources': () => ({ items }) }, apis: [[catalogApiRef, catalog]] },
  );
  const apart = await screen.findByRole('group', { name: 'Attached by other owners' });
  expect(apart.textContent).toContain('plantedof team-b');
  expect(within(apart).queryByText('own')).toBeNull();
  expect(screen.getAllByRole('table')[0].querySelector('tr')?.textContent).toBe(
    'No environment$10.00/month',
  );
});

it("warns of a Component that is unknown or another owner's", async () => {
  const nothing = () => {};
  await show(
    <ServiceDialog
      resource={aResource()}
      onChange={nothing}
      onSubmitted={nothing}
      onClose={nothing}
    />,
    { apis: [[catalogApiRef, catalog]] },
  );
  fill('Component', 'ordres');
  await screen.findByText(/The catalog has no Component ordres/);
  fill('Component', ' Billing ');
  await screen.findByText(/billing is not team-a's/);
  fill('Component', 'orders');
  await waitFor(() => expect(screen.getByRole('status').textContent).toBe(''));
});
