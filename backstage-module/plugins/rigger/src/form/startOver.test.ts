import type { Request } from '@rigger/backstage-plugin-common';
import { cleanup, screen, waitFor } from '@testing-library/react';
import {
  field,
  name,
  next,
  open,
  review,
  type,
  logs,
  web,
  expiring,
  type Setting,
} from '../__testUtils__/form';
import { fill, press } from '../__testUtils__/show';

it('tells the task that it promised a new resource', async () => {
  const { submit } = await open();
  await name('web', /web is available/);
  await review();
  expect((await submit()).rigger_loaded).toEqual({ free: true });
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

it.each([
  ['made it', { free: true }, undefined],
  ['moved it', { id: 'res-4', expires_at: '2026-01-01T01:00:00Z' }, undefined],
  ['was refused', { id: 'res-4', expires_at: expiring.expires_at }, '8 hours'],
])('asks for a lifetime after Start Over only if the task %s', async (_, rigger_loaded, ttl) => {
  const { asked } = await open({ answers: { name: 'trial', ttl: '8 hours', rigger_loaded } });
  await screen.findByText(/trial exists/);

  expect((asked() as Request).ttl).toBe(ttl);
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
      const answers = await page.submit();
      cleanup();
      change(inputs);
      return open({ ...setting, answers });
    }
    return { ...page, change, startOver };
  }
  const mine = { if_revision: 2, description: 'Mine', inputs: { instance_type: 't3.large' } };

  it('holds the form back until the present values are loaded, and keeps the other answers', async () => {
    const { asked, change } = await edit();
    change({ key_name: 'theirs' });
    next();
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
    const answers = await first.submit();
    cleanup();
    const page = await open({ blueprint: 'aws-s3-bucket', routes, answers });
    await screen.findByText(/Enter this secret again/);
    next();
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
