import { useState } from 'react';
import { fireEvent, screen, waitFor } from '@testing-library/react';
import {
  changesOf,
  parseJson,
  type Draft,
  type LoadedInputs,
  type Variable,
} from '@rigger/backstage-plugin-common';
import { aBlueprint, aVariable, shapes, type Handler } from '@rigger/testing';
import { fill, press, show } from '../__testUtils__/show';
import { InputsForm } from './InputsForm';

const { string, number, bool, any, list, map, object, optional, tuple } = shapes;

const rules = aVariable(
  'rules',
  list(object({ port: number, cidrs: optional(list(string), ['10.0.0.0/8']) })),
  { default: [] },
);
const queues = aVariable(
  'queues',
  map(object({ fifo: optional(bool, true), delay: optional(number, 30) })),
);

/** Shows the form, and gives the JSON of what a request would then say. */
async function open(
  variables: Variable[],
  loaded?: LoadedInputs,
  routes?: Record<string, Handler>,
) {
  const blueprint = aBlueprint(variables);
  let latest: Draft = {};
  function Host() {
    const [draft, setDraft] = useState<Draft>({});
    const [environment, setEnvironment] = useState('dev');
    latest = draft;
    return (
      <>
        <button onClick={() => setEnvironment('prod')}>To prod</button>
        <InputsForm {...{ blueprint, loaded, draft }} scope={{ environment }} onChange={setDraft} />
      </>
    );
  }
  await show(<Host />, { routes });
  const changes = () => changesOf(blueprint, loaded ?? {}, latest);
  return { sent: () => JSON.stringify(changes().inputs), changes };
}

const control = (name: string) => screen.getByLabelText<HTMLInputElement>(name);

async function choose(field: string, option: string) {
  await press(`Options for ${field}`);
  fireEvent.click(await screen.findByRole('menuitem', { name: option }));
  await waitFor(() => expect(screen.queryByRole('menu')).toBeNull());
}

it('leaves out a nested list that nobody set, and shows its default', async () => {
  const { sent } = await open([rules]);
  await press('Add to Rules');
  fill('Rules 1 Port', '22');

  expect(control('Rules 1 CIDRs').textContent).toContain('Default: 10.0.0.0/8');
  expect(sent()).toBe('{"rules":[{"port":22}]}');

  await choose('Rules 1 CIDRs', 'Set to an empty list');
  expect(sent()).toBe('{"rules":[{"port":22,"cidrs":[]}]}');
  await choose('Rules 1 CIDRs', 'Use the default');
  expect(sent()).toBe('{"rules":[{"port":22}]}');
});

it('changes nothing but the field that was edited', async () => {
  const inputs = parseJson<Record<string, unknown>>(
    '{"rules":[{"port":22},{"port":12345678901234567890,"cidrs":[]},{"port":null}],"note":""}',
  );
  const { sent } = await open([rules, aVariable('note', string)], { inputs });
  expect(sent()).toBe('{}');
  expect(control('Rules 2 Port').value).toBe('12345678901234567890');

  fill('Note', 'x');
  expect(sent()).toBe('{"note":"x"}');
  fill('Note', '');
  fill('Rules 1 Port', '23');
  expect(sent()).toBe(
    '{"rules":[{"port":23},{"port":12345678901234567890,"cidrs":[]},{"port":null}],"note":null}',
  );
});

it('keeps a map entry that is all defaults, and shows them', async () => {
  const { sent } = await open([queues], { inputs: { queues: { orders: { delay: 5 } } } });
  await press('Add to Queues');
  expect(document.activeElement).toBe(control('Queues key 2'));
  fill('Queues key 2', 'audit');

  expect(screen.getAllByDisplayValue('Default: true')).toHaveLength(2);
  expect(control('Queues 2 Delay').placeholder).toBe('Default: 30');
  expect(sent()).toBe('{"queues":{"orders":{"delay":5},"audit":{}}}');

  fill('Queues 2 FIFO', 'false');
  await press('Remove Queues 1');
  expect(sent()).toBe('{"queues":{"audit":{"fifo":false}}}');
});

it('takes a secret of several lines, and removes one only when told to', async () => {
  const key = aVariable('key', string, { sensitive: true });
  const { sent } = await open([key], { inputs: {}, sensitive_inputs: ['key'] });

  fill('Key', ' one\ntwo\n\n');
  expect(sent()).toBe('{"key":" one\\ntwo\\n\\n"}');
  fill('Key', '');
  expect(sent()).toBe('{}');
  await choose('Key', 'Unset');
  expect(sent()).toBe('{"key":null}');
});

it('tells empty text, null and unset apart', async () => {
  const { sent } = await open([
    aVariable('prefix', string, { default: 'app' }),
    aVariable('pair', tuple(string, any)),
  ]);
  await choose('Prefix', 'Set to empty text');
  await press('Set Pair');
  await choose('Pair 1', 'Set to null');
  fill('Pair 2', '{"n": 0.1234567890123456789, "t": "${{ x }}"}');

  expect(sent()).toBe('{"prefix":"","pair":[null,{"n":0.1234567890123456789,"t":"${{ x }}"}]}');
});

it('takes a list pasted as JSON', async () => {
  const { sent } = await open([rules]);
  await choose('Rules', 'Edit as JSON');
  fill('Rules', '[{port: 1}]');
  expect(control('Rules').getAttribute('aria-invalid')).toBe('true');
  fill('Rules', '[{"port": 1}]');
  await choose('Rules', 'Edit as fields');

  expect(control('Rules 1 Port').value).toBe('1');
  expect(sent()).toBe('{"rules":[{"port":1}]}');
});

it("offers the environment's own networks, and drops a pick when that changes", async () => {
  const vpc = aVariable('vpc_id', string, { pick: 'aws-vpc.vpc_id' });
  const { changes } = await open([vpc], undefined, {
    'GET /v1/references': ({ query }) => {
      const resource = `net-${query.get('environment')}`;
      return { items: [{ reference: `${resource}.vpc_id`, resource, owner: 'a', value: 'vpc-1' }] };
    },
  });
  await screen.findByRole('option', { name: /net-dev/ });
  fill('VPC ID from', 'net-dev.vpc_id');
  expect(changes()).toEqual({ inputs: {}, references: { vpc_id: 'net-dev.vpc_id' } });

  await press('To prod');
  await screen.findByRole('option', { name: /net-prod/ });
  await waitFor(() => expect(screen.queryByRole('option', { name: /net-dev/ })).toBeNull());
  expect(changes().references).toEqual({});
});

it('labels its fields in words, and adds no heading', async () => {
  const tags = aVariable('tags', map(string));
  await open([tags, aVariable('subnet_ids', list(string))], { inputs: { subnet_ids: ['a'] } });
  await press('Add to Tags');

  const names = screen.getAllByRole('textbox').map(box => box.getAttribute('aria-label'));
  expect(names).toEqual(['Tags key 1', 'Tags value 1', 'Subnet IDs 1']);
  expect(screen.queryByRole('heading')).toBeNull();
});
