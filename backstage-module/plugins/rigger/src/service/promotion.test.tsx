import { EntityProvider } from '@backstage/plugin-catalog-react';
import { fireEvent, screen, waitFor } from '@testing-library/react';
import type { Promotion, Resource } from '@rigger/backstage-plugin-common';
import { aResource, aRun, problem, type Handler } from '@rigger/testing';
import { fill, press, show } from '../__testUtils__/show';
import { suggestedPath } from './promotion';
import { SiblingsCard } from './SiblingsCard';

const ASK = 'POST /v1/requests';

const input = (name: string, kind: string, more = {}) => ({
  name,
  type: kind,
  shape: { kind },
  description: '',
  ...more,
});
const variables = [
  input('instance_class', 'string', { title: 'Size', default: 'db.t4g.micro' }),
  input('multi_az', 'bool', { default: false }),
  input('key_name', 'string'),
  input('vpc_id', 'string', { title: 'Network', pick: 'aws-vpc.vpc_id', required: true }),
  input('password', 'string', { sensitive: true }),
];

const source = aResource({
  name: 'db-dev',
  environment: 'dev',
  blueprint: 'db',
  inputs: { key_name: 'developers', vpc_id: 'vpc-dev' },
  references: { vpc_id: 'net-dev.vpc_id' },
  sensitive_inputs: ['password'],
  deliver: { vault_path: 'dev/orders/db' },
});

async function open(promotions: Promotion[], ...siblings: Resource[]) {
  const annotations = { 'rigger/id': source.id };
  const entity = { apiVersion: 'v1', kind: 'Resource', metadata: { name: 'db-dev', annotations } };
  const routes: Record<string, Handler> = {
    'GET /v1/resources/res-1': () => source,
    'GET /v1/resources/res-1/siblings': () => ({ items: [source, ...siblings] }),
    'GET /v1/resources/res-1/promotions': () => ({ items: promotions }),
    'GET /v1/blueprints/db/versions/digest': () => ({ digest: 'digest', variables }),
    'GET /v1/references': () => ({
      items: [{ reference: 'core.vpc_id', resource: 'core', owner: 'team-a', value: 'vpc-prod' }],
    }),
    [ASK]: () => ({ resource: source, run: aRun() }),
  };
  const { callsTo } = await show(
    <EntityProvider entity={entity}>
      <SiblingsCard />
    </EntityProvider>,
    { routes },
  );
  async function preview() {
    await press('Preview');
    await waitFor(() => expect(callsTo(ASK)).toHaveLength(1));
    return callsTo(ASK)[0].body;
  }
  return { callsTo, preview, routes };
}

it("gives a new sibling its own network, secret and path, and none of the source's", async () => {
  const page = await open([
    { environment: 'prod', regions: ['eu-west-1'] },
    { environment: 'lab', denied: 'The environment lab has no AWS account.' },
  ]);
  await screen.findByText('The environment lab has no AWS account.');
  expect(screen.queryByRole('button', { name: 'Promote to lab' })).toBeNull();
  await press('Promote to prod');
  await screen.findByRole('option', { name: /From core/ });
  expect(page.callsTo('GET /v1/references')[0].query.get('environment')).toBe('prod');
  expect(screen.getByLabelText<HTMLInputElement>('Network').value).toBe('');
  expect(screen.getByLabelText('Size').getAttribute('placeholder')).toContain('db.t4g.micro');

  fill('Network from', 'core.vpc_id');
  fireEvent.change(screen.getByRole('combobox', { name: 'Multi AZ' }), {
    target: { value: 'true' },
  });
  fill('Password', 'one\ntwo');
  fill('Key name', '');
  expect(await page.preview()).toEqual({
    action: 'promote',
    name: 'db-prod',
    from: 'db-dev',
    environment: 'prod',
    region: 'eu-west-1',
    deliver: { vault_path: 'prod/orders/db' },
    inputs: { multi_az: true, password: 'one\ntwo' },
    references: { vpc_id: 'core.vpc_id' },
    without: ['key_name'],
    if_revision: 0,
    if_from_revision: 1,
    preview: true,
  });
});

it("keeps a sibling's own values until one is told to follow", async () => {
  const references = { vpc_id: 'core.vpc_id' };
  const target = aResource({
    id: 'res-2',
    name: 'db-prod',
    environment: 'prod',
    inputs: { instance_class: 'db.m5.large', key_name: 'operators', vpc_id: 'vpc-prod' },
    overrides: ['instance_class', 'key_name'],
    references,
    deliver: { vault_path: 'prod/db' },
  });
  const offer = { environment: 'prod', target: 'db-prod', regions: ['us-east-1'], references };
  const page = await open([offer], target);
  const size = await screen.findByRole('row', { name: /^Size/ });
  expect(size.textContent).toBe('Sizedb.t4g.micro (default)db.m5.largeIts own value');

  await press('Promote to db-prod');
  await press('Follow db-dev in Key name');
  expect(screen.getByLabelText<HTMLInputElement>('Key name').value).toBe('developers');
  expect(screen.getByLabelText<HTMLInputElement>('Size').value).toBe('db.m5.large');
  const sent = await page.preview();
  expect(sent).toHaveProperty('inputs', { key_name: null });
  expect(sent).toHaveProperty('references', {});
  expect(sent).not.toHaveProperty('deliver');
});

it('promotes only the values that it showed, and goes back to its draft', async () => {
  const { routes, callsTo, preview } = await open([
    { environment: 'prod', regions: ['eu-west-1'] },
  ]);
  await press('Promote to prod');
  await screen.findByLabelText('Network');
  fill('Network', 'vpc-prod');
  const inputs = { ...source.inputs, key_name: 'theirs' };
  routes['GET /v1/resources/res-1'] = () => ({ ...source, revision: 2, inputs });
  routes[ASK] = problem(412, 'precondition_failed', 'db-dev has changed.');
  expect(await preview()).toHaveProperty('if_from_revision', 1);
  await press('Load the present values');

  await screen.findByText('Changed: Key name.');
  expect(screen.getByLabelText<HTMLInputElement>('Key name').value).toBe('theirs');
  routes[ASK] = () => ({ resource: source, run: aRun({ status: 'failed' }) });
  await press('Preview');
  await press('Back to editing');
  expect((await screen.findByLabelText<HTMLInputElement>('Network')).value).toBe('vpc-prod');
  expect(callsTo(ASK)[1].body).toMatchObject({
    if_from_revision: 2,
    inputs: { vpc_id: 'vpc-prod' },
  });
});

it.each([
  ['dev/orders/db', 'prod/orders/db'],
  ['orders/db', 'prod/orders/db'],
  [undefined, ''],
])('suggests a path for the sibling of one at %s', (vault_path, expected) => {
  const offer = {
    source: { ...source, deliver: { vault_path } },
    promotion: { environment: 'prod' },
  };
  expect(suggestedPath(offer)).toBe(expected);
});
