import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { errorApiRef, featureFlagsApiRef } from '@backstage/core-plugin-api';
import { translationApiRef } from '@backstage/frontend-plugin-api';
import { SecretsContextProvider, useTemplateSecrets } from '@backstage/plugin-scaffolder-react';
import { Stepper } from '@backstage/plugin-scaffolder-react/alpha';
import type { Forecast, Request, Resource } from '@rigger/backstage-plugin-common';
import { aBlueprint, aResource, aVariable, hangUp, shapes, type Handler } from '@rigger/testing';
import { cleanup, fireEvent, screen, waitFor } from '@testing-library/react';
import type { ComponentProps } from 'react';
import { parse } from 'yaml';
import { fill, press, show } from '../__testUtils__/show';
import { environmentField, formField, instanceTypeField, regionField } from '../fields';
import type { FieldProps } from '../fields/form';

const web = aResource({
  region: 'eu-west-1',
  description: 'The shop',
  tags: ['infra', 'shop'],
  inputs: {
    instance_type: 't3.small',
    key_name: 'ops',
    disk_type: 'gp2',
    tags: { 'kubernetes.io/role': 'node' },
  },
});
const db = aResource({ id: 'res-2', name: 'db', inputs: { instance_type: 'm5.large' } });
const logs = aResource({
  id: 'res-3',
  name: 'logs',
  blueprint: 'aws-s3-bucket',
  inputs: {},
  applied: true,
});

const expiring = aResource({
  id: 'res-4',
  name: 'trial',
  ttl: '8h',
  expires_at: '2026-01-01T08:00:00Z',
});
const old = aResource({
  id: 'res-5',
  name: 'old',
  blueprint: 'aws-s3-bucket',
  blueprint_digest: 'earlier',
  inputs: { acl: 'private' },
});

const { string, number, bool, map } = shapes;
const versions = {
  'aws-ec2/versions/current': aBlueprint([
    aVariable('instance_type', string, { required: true }),
    aVariable('disk_size_gb', number, { default: 20 }),
    ...['ami', 'key_name', 'disk_type'].map(input => aVariable(input, string)),
    aVariable('tags', map(string)),
  ]),
  'aws-s3-bucket/versions/current': aBlueprint([
    aVariable('force_destroy', bool, { default: false }),
    aVariable('harden', bool, { default: true }),
    aVariable('quota', number),
    aVariable('key', string, { sensitive: true }),
  ]),
  'aws-s3-bucket/versions/earlier': aBlueprint([aVariable('acl', string)], { digest: 'earlier' }),
  'aws-rds-postgres/versions/current': aBlueprint([
    aVariable('storage_gb', number),
    aVariable('vpc_id', string, { required: true, page: 'Network' }),
  ]),
};

const translations = {
  getTranslation: (ref: { getDefaultMessages?: () => Record<string, string> }) => ({
    ready: true,
    t: (key: string) => ref.getDefaultMessages?.()[key] ?? key,
  }),
  translation$: () => ({ subscribe: () => ({ unsubscribe() {} }) }),
};

/** In place of the picker, which needs a catalog. */
const ownerField = {
  name: 'OwnerPicker',
  component: ({ formData = '', onChange }: FieldProps) => (
    <input aria-label="Owner" value={formData} onChange={event => onChange(event.target.value)} />
  ),
};

beforeAll(() => jest.spyOn(window, 'scrollTo').mockImplementation());

interface Setting {
  blueprint?: string;
  /** In place of the shipped template's. */
  pages?: object[];
  refuse?: (request: Request) => Forecast['problems'];
  routes?: Record<string, Handler>;
  answers?: ComponentProps<typeof Stepper>['initialState'];
}

/** A shipped template in the scaffolder's own stepper. */
async function open({ blueprint = 'aws-ec2', pages, refuse, routes, answers }: Setting = {}) {
  const file = resolve(__dirname, `../../../../../templates/${blueprint}/template.yaml`);
  const { parameters, presentation } = parse(readFileSync(file, 'utf8')).spec;
  const steps = (pages ?? parameters).map((schema: { title: string }) => ({
    title: schema.title,
    schema,
  }));
  const manifest = { title: '', presentation, steps };
  const resources: Resource[] = [web, db, logs, expiring, old];
  let secrets = {};
  function Secrets() {
    secrets = useTemplateSecrets().secrets;
    return null;
  }
  const onCreate = jest.fn();
  const rigger = await show(
    <SecretsContextProvider>
      <Secrets />
      <Stepper
        manifest={manifest}
        initialState={answers}
        extensions={
          [formField, environmentField, regionField, instanceTypeField, ownerField] as never
        }
        onCreate={onCreate}
      />
    </SecretsContextProvider>,
    {
      apis: [
        [featureFlagsApiRef, { isActive: () => false }],
        [errorApiRef, { post() {} }],
        [translationApiRef, translations],
      ],
      routes: {
        ...Object.fromEntries(resources.map(r => [`GET /v1/resources/${r.name}`, () => r])),
        'GET /v1/options': () => ({ regions: [], instance_types: [] }),
        ...Object.fromEntries(
          Object.entries(versions).flatMap(([path, version]) =>
            [path, path.replace('current', 'digest')].map(at => [
              `GET /v1/blueprints/${at}`,
              () => version,
            ]),
          ),
        ),
        'POST /v1/requests/forecast': ({ body }) => {
          const request = body as Request;
          return {
            problems: refuse?.(request) ?? [],
            current: resources.find(found => found.name === request.name),
            summary: [`Rigger will ${request.action} ${request.name}.`],
          };
        },
        ...routes,
      },
    },
  );
  const asked = () => rigger.callsTo('POST /v1/requests/forecast').at(-1)?.body;
  return { asked, onCreate, rigger, secrets: () => secrets };
}

const field = (title: string) =>
  screen.getByLabelText<HTMLInputElement>(new RegExp(`^${title}(\\s\\*)?$`));
const type = (title: string, value: string) =>
  fireEvent.change(field(title), { target: { value } });

async function name(text: string, note: RegExp) {
  type('Name', text);
  await screen.findByText(note);
}

async function review() {
  fireEvent.submit(document.querySelector('form')!);
  await screen.findByText('What will happen');
  return document.querySelector('table')!.textContent;
}

it('loads an existing resource, and asks only for what was changed or cleared', async () => {
  const { asked, onCreate } = await open();
  await name(' Web-1 ', /web-1 exists/);

  expect(field('Region')).toMatchObject({ value: 'eu-west-1', disabled: true });
  expect(field('Repository name')).toMatchObject({ value: 'web-1', disabled: true });
  expect(field('Instance type').value).toBe('t3.small');
  expect(field('Description').value).toBe('The shop');

  type('Instance type', 't3.large');
  type('Main tag in the catalog', 'sales');
  type('Key pair', '');
  const page = await review();

  expect(asked()).toEqual({
    action: 'apply',
    name: ' Web-1 ',
    blueprint: 'aws-ec2',
    inputs: { instance_type: 't3.large', key_name: null },
    tags: ['sales', 'shop'],
    if_revision: 1,
  });
  expect(page).toContain('Instance type: t3.small → t3.large');
  expect(page).toContain('Key pair: ops → not set');
  expect(page).not.toContain('The shop');

  await press('Back');
  await screen.findByText(/web-1 exists/);
  expect(field('Instance type').value).toBe('t3.large');
  expect(await review()).toBe(page);
  await press('Submit');
  await waitFor(() => expect(onCreate).toHaveBeenCalled());
  expect(onCreate.mock.calls[0][0]).toMatchObject({ rigger_loaded: { id: 'res-1' } });
});

it("leaves none of a resource's values behind, and gives back what was typed before", async () => {
  const { asked } = await open();
  await name('web', /web is available/);
  type('Image', 'ami-1');
  await name('web-1', /web-1 exists/);
  type('Description', 'The shop, edited');
  type('Key pair', 'mine');

  await name('db', /db exists/);
  expect(asked()).toEqual({
    action: 'apply',
    name: 'db',
    blueprint: 'aws-ec2',
    inputs: { ami: 'ami-1' },
    if_revision: 1,
  });

  await name('web-10', /web-10 is available/);
  expect(asked()).toEqual({
    action: 'apply',
    name: 'web-10',
    blueprint: 'aws-ec2',
    region: 'us-east-1',
    inputs: { instance_type: 't3.micro', ami: 'ami-1' },
  });
});

it('tells the task that it promised a new resource', async () => {
  const { onCreate } = await open();
  await name('web', /web is available/);
  await review();
  await press('Submit');

  await waitFor(() => expect(onCreate).toHaveBeenCalled());
  expect(onCreate.mock.calls[0][0].rigger_loaded).toEqual({ free: true });
});

it('keeps an answer that was given before the resource had loaded', async () => {
  const { asked } = await open();
  type('Name', 'web-1');
  type('Instance type', 't3.large');
  await review();

  expect(asked()).toEqual({
    action: 'apply',
    name: 'web-1',
    blueprint: 'aws-ec2',
    inputs: { instance_type: 't3.large' },
    if_revision: 1,
  });
});

it('does not undo what changed since the answers of Start Over were loaded', async () => {
  const inputs = { instance_type: 't3.nano' };
  const rigger_loaded = { id: 'res-1', name: 'web-1', inputs };
  const edits = { disk_size_gb: { entry: { is: 'text', text: '50' } } };
  const rigger_draft = JSON.stringify({ 'res-1': edits });
  const answers = { name: 'web-1', instanceType: 't3.nano', rigger_draft, rigger_loaded };
  const { asked } = await open({ answers });
  await screen.findByText(/web-1 exists/);

  expect(asked()).toHaveProperty('inputs', { disk_size_gb: 50 });
});

it('says each refusal at its field, and stays on the page', async () => {
  await open({
    refuse: ({ inputs }) =>
      inputs?.disk_size_gb
        ? [
            { code: 'x', field: 'inputs.disk_size_gb', message: 'Too small.', hint: 'Grow it.' },
            { code: 'x', field: 'inputs.disk_type', message: 'Not on the form.' },
          ]
        : [],
  });
  await name('web-1', /web-1 exists/);
  type('Disk size in GiB', '4');
  fireEvent.submit(document.querySelector('form')!);

  const rowOf = async (text: string) => (await screen.findByText(text)).closest('[data-refused]');
  expect((await rowOf('Too small. Grow it.'))?.contains(field('Disk size in GiB'))).toBe(true);
  expect((await rowOf('Not on the form.'))?.contains(field('Name'))).toBe(true);
  await waitFor(() => expect(screen.queryByRole('progressbar')).toBeNull());

  type('Disk size in GiB', '');
  expect(await review()).toContain('You have changed nothing.');
});

it('shows for a destroy only what the destroy uses', async () => {
  const { asked } = await open({ blueprint: 'aws-s3-bucket' });
  await name('logs', /logs exists/);
  type('Description', 'Unused');
  type('Owner', 'team-b');
  fireEvent.click(screen.getByLabelText('destroy'));
  await screen.findByText(/logs will be destroyed/);

  expect(field('Owner')).toMatchObject({ value: 'team-a', disabled: true });
  expect(screen.queryByText('Harden')).toBeNull();
  expect(await review()).toContain('It is destroyed only if it is empty.');
  await press('Back');
  await screen.findByText(/logs will be destroyed/);
  fill('Force destroy', 'true');
  const page = await review();

  expect(asked()).toMatchObject({ action: 'destroy', name: 'logs', force: true });
  expect(page).toContain('Rigger will destroy logs.');
  expect(page).toContain('All that it holds is deleted with it.');
  expect(page).toContain('Force destroy: false (default) → true');
  expect(page).not.toMatch(/Unused|Description|team-b/);
  expect(screen.queryByRole('button', { name: 'Create' })).toBeNull();
});

it('loads nothing from a resource of another kind', async () => {
  const refusal = { code: 'x', field: 'blueprint', message: 'web-1 is not a bucket.' };
  await open({ blueprint: 'aws-s3-bucket', refuse: () => [refusal] });
  await name('web-1', /web-1 is not a bucket/);

  expect(field('Description').value).toBe('');
});

it('goes on without Rigger, and says so', async () => {
  await open({
    routes: { 'GET /v1/resources/web-1': hangUp, 'POST /v1/requests/forecast': hangUp },
  });
  await name('web-1', /could not check the name/);

  expect(await review()).toMatch(/could not check it beforehand.*Instance type: t3.micro/);
});

it('keeps a type that was chosen before an existing name was typed', async () => {
  const { asked } = await open();
  type('Instance type', 't3.large');
  await name('web', /web is available/);
  await name('web-1', /web-1 exists/);

  expect(field('Instance type').value).toBe('t3.large');
  expect(await review()).toContain('Instance type: t3.small → t3.large');
  expect(asked()).toHaveProperty('inputs', { instance_type: 't3.large' });
});

it.each([
  ['made it', { free: true }, undefined],
  ['moved it', { id: 'res-4', expires_at: '2026-01-01T01:00:00Z' }, undefined],
  ['was refused', { id: 'res-4', expires_at: expiring.expires_at }, '8 hours'],
])('asks for a lifetime after Start Over only if the task %s', async (_, rigger_loaded, ttl) => {
  const { asked } = await open({ answers: { name: 'trial', ttl: '8 hours', rigger_loaded } });
  await screen.findByText(/trial exists/);

  expect((asked() as Request).ttl).toBe(ttl);
});

it('says nothing of an expiry that stays', async () => {
  const { asked } = await open();
  await name('trial', /trial exists/);
  expect(field('Lifetime').value).toBe('');
  type('Lifetime', '8h');
  await waitFor(() => expect(asked()).toHaveProperty('ttl', '8h'));
  type('Lifetime', '');

  expect(await review()).toMatch(/^(?!.*Lifetime).*You have changed nothing/);
});

it('shows the inputs of the version that a resource is on', async () => {
  const { asked } = await open({ blueprint: 'aws-s3-bucket' });
  await screen.findByLabelText('Harden');
  fill('Quota', '5');
  await name('old', /old exists/);

  expect(screen.queryByLabelText('Harden')).toBeNull();
  expect(field('ACL').value).toBe('private');
  fill('ACL', 'public-read');
  await review();
  expect(asked()).toHaveProperty('inputs', { acl: 'public-read' });
});

it('hands the task its numbers as text, and its secrets apart', async () => {
  const { onCreate, secrets } = await open({ blueprint: 'aws-s3-bucket' });
  await name('files', /files is available/);
  type('Region', 'us-east-1');
  fill('Quota', '12345678901234567890');
  fill('Key', 'first\nhunter2\n');
  expect(await review()).toMatch(/Quota: 12345678901234567890.*Key: hidden/);
  await press('Submit');
  await waitFor(() => expect(onCreate).toHaveBeenCalled());

  const [parameters] = onCreate.mock.calls[0];
  expect(parameters.rigger_inputs).toBe(
    '{"inputs":{"quota":12345678901234567890},"references":{}}',
  );
  expect(JSON.stringify(parameters)).not.toContain('hunter2');
  expect(secrets()).toMatchObject({
    rigger_inputs: '{"inputs":{"key":"first\\nhunter2\\n"},"references":{}}',
  });
});

it('holds each page back for its own inputs, and sends those of all', async () => {
  const { asked } = await open({ blueprint: 'aws-rds-postgres' });
  const next = () => fireEvent.submit(document.querySelector('form')!);
  await name('orders', /orders is available/);
  type('Region', 'us-east-1');
  fill('Storage GB', 'lots');
  next();
  await waitFor(() => expect(document.activeElement).toBe(screen.getByLabelText('Storage GB')));
  fill('Storage GB', '50');
  next();
  await screen.findByLabelText('VPC ID');
  next();
  await screen.findByText('Needs a value.');
  await waitFor(() => expect(screen.queryByRole('progressbar')).toBeNull());
  fill('VPC ID', 'vpc-1');

  await waitFor(() =>
    expect(asked()).toHaveProperty('inputs', { storage_gb: 50, vpc_id: 'vpc-1' }),
  );
});

it("asks for the regions and environments of the form's own blueprint", async () => {
  const { rigger } = await open({ blueprint: 'aws-s3-bucket', answers: { owner: 'team-a' } });
  await name('files', /files is available/);

  const narrowed = rigger.callsTo('GET /v1/options').filter(({ query }) => query.has('owner'));
  expect(narrowed.map(({ query }) => query.get('blueprint'))).toEqual(
    Array(2).fill(logs.blueprint),
  );
});

it('serves a template that has a parameter for each input', async () => {
  const fields = { quota: 'inputs.quota', acl: 'inputs.acl' };
  const page = {
    title: 'Bucket',
    'ui:field': 'RiggerForm',
    'ui:options': { blueprint: 'aws-s3-bucket', fields },
    properties: {
      name: { title: 'Name', type: 'string' },
      quota: { title: 'Quota', type: 'number' },
      acl: { title: 'ACL', type: 'string' },
    },
  };
  const { asked } = await open({ pages: [page] });
  await name('old', /old exists/);
  expect(field('ACL').value).toBe('private');
  expect(screen.queryByLabelText('Quota')).toBeNull();

  await name('files', /files is available/);
  type('Quota', '12345678901234567890');
  await screen.findByText(/more digits than this template keeps/);
  type('Quota', '5');
  await waitFor(() => expect(asked()).toHaveProperty('inputs', { quota: 5 }));
});

it('keeps a tag that is being typed when Rigger answers, and takes it on leaving the field', async () => {
  const { asked } = await open();
  type('Further tags in the catalog', 'shop, web');
  await name('web', /web is available/);
  fireEvent.blur(field('Further tags in the catalog'));

  await waitFor(() => expect(asked()).toHaveProperty('tags', ['shop', 'web']));
});

describe('when a teammate changes an input', () => {
  async function edit() {
    const cloud = { present: web };
    const stale = { code: 'precondition_failed', field: 'if_revision', message: 'It has changed.' };
    const setting: Setting = {
      routes: { 'GET /v1/resources/web-1': () => cloud.present },
      refuse: ({ if_revision }) => (if_revision === cloud.present.revision ? [] : [stale]),
    };
    const page = await open(setting);
    await name('web-1', /web-1 exists/);
    type('Description', 'Mine');
    type('Instance type', 't3.large');
    type('Key pair', 'mine');
    const change = (inputs: object) => {
      cloud.present = { ...web, revision: 2, inputs: { ...web.inputs, ...inputs } };
    };
    async function startOver(inputs: object) {
      await review();
      await press('Submit');
      await waitFor(() => expect(page.onCreate).toHaveBeenCalled());
      cleanup();
      change(inputs);
      return open({ ...setting, answers: page.onCreate.mock.calls[0][0] });
    }
    return { ...page, change, startOver };
  }
  const mine = { if_revision: 2, description: 'Mine', inputs: { instance_type: 't3.large' } };

  it('holds the form back until the present values are loaded, and keeps the other answers', async () => {
    const { asked, change } = await edit();
    change({ key_name: 'theirs' });
    fireEvent.submit(document.querySelector('form')!);
    await screen.findByText('It has changed.');
    await press('Load the present values');

    await screen.findByText(/Make your own change to Key pair again/);
    expect(field('Key pair').value).toBe('theirs');
    await review();
    expect(asked()).toEqual({ action: 'apply', name: 'web-1', blueprint: 'aws-ec2', ...mine });
  });

  it('does not lay the answers of Start Over on values that they were not written against', async () => {
    const { asked } = await (await edit()).startOver({ key_name: 'theirs' });
    await press('Load the present values');
    await screen.findByText('These are the present values.');
    await review();
    expect(asked()).toEqual({ action: 'apply', name: 'web-1', blueprint: 'aws-ec2', ...mine });
  });

  it('takes what the task itself changed for no such change', async () => {
    const own = { key_name: 'mine', instance_type: 't3.large' };
    const { asked } = await (await edit()).startOver(own);
    await review();
    expect(asked()).toHaveProperty('if_revision', 2);
  });
});

describe('after Start Over, a secret that was typed', () => {
  async function startOver() {
    const routes = { 'GET /v1/resources/logs': () => ({ ...logs, sensitive_inputs: ['key'] }) };
    const first = await open({ blueprint: 'aws-s3-bucket', routes });
    await name('logs', /logs exists/);
    fill('Key', 'hunter2');
    await review();
    await press('Submit');
    await waitFor(() => expect(first.onCreate).toHaveBeenCalled());
    cleanup();
    const [answers] = first.onCreate.mock.calls[0];
    const page = await open({ blueprint: 'aws-s3-bucket', routes, answers });
    await screen.findByText(/Enter this secret again/);
    fireEvent.submit(document.querySelector('form')!);
    await waitFor(() => expect(document.activeElement?.getAttribute('aria-label')).toBe('Key'));
    return page;
  }

  it('holds the form back until it is entered again', async () => {
    const { asked } = await startOver();
    fill('Key', 'hunter3');
    await review();
    expect(asked()).toHaveProperty('inputs', { key: 'hunter3' });
  });

  it('can be given up for the present one', async () => {
    const { asked } = await startOver();
    await press('Keep the present Key');
    expect(await review()).toContain('You have changed nothing.');
    expect(asked()).not.toHaveProperty('inputs');
  });
});
