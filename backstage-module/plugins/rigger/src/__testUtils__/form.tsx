import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { errorApiRef, featureFlagsApiRef } from '@backstage/core-plugin-api';
import { translationApiRef } from '@backstage/frontend-plugin-api';
import { SecretsContextProvider, useTemplateSecrets } from '@backstage/plugin-scaffolder-react';
import { Stepper } from '@backstage/plugin-scaffolder-react/alpha';
import type { Forecast, Request, Resource } from '@rigger/backstage-plugin-common';
import { aBlueprint, aResource, aVariable, shapes, type Handler } from '@rigger/testing';
import { fireEvent, screen, waitFor } from '@testing-library/react';
import type { ComponentProps } from 'react';
import { parse } from 'yaml';
import { environmentField, formField, instanceTypeField, regionField } from '../fields';
import type { FieldProps } from '../fields/form';
import { press, show } from './show';

export const web = aResource({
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
export const logs = aResource({
  id: 'res-3',
  name: 'logs',
  blueprint: 'aws-s3-bucket',
  inputs: {},
  applied: true,
});

export const expiring = aResource({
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

export interface Setting {
  blueprint?: string;
  /** In place of the shipped template's. */
  pages?: object[];
  refuse?: (request: Request) => Forecast['problems'];
  routes?: Record<string, Handler>;
  answers?: ComponentProps<typeof Stepper>['initialState'];
}

/** A shipped template in the scaffolder's own stepper. */
export async function open({
  blueprint = 'aws-ec2',
  pages,
  refuse,
  routes,
  answers,
}: Setting = {}) {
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
  /** Submits the last page, and gives the parameters of the task. */
  async function submit() {
    await press('Submit');
    await waitFor(() => expect(onCreate).toHaveBeenCalled());
    return onCreate.mock.calls[0][0];
  }
  return { asked, submit, rigger, secrets: () => secrets };
}

export const field = (title: string) =>
  screen.getByLabelText<HTMLInputElement>(new RegExp(`^${title}(\\s\\*)?$`));
export const type = (title: string, value: string) =>
  fireEvent.change(field(title), { target: { value } });

export async function name(text: string, note: RegExp) {
  type('Name', text);
  await screen.findByText(note);
}

export const next = () => fireEvent.submit(document.querySelector('form')!);

/** Goes to the last page, and gives its text. */
export async function review() {
  next();
  await screen.findByText('What will happen');
  return document.querySelector('table')!.textContent;
}
