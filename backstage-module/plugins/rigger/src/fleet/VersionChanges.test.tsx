import { screen, waitFor } from '@testing-library/react';
import { aResource, aRun } from '@rigger/testing';
import { press, show } from '../__testUtils__/show';
import { UpgradeDialog } from '../resource/dialogs/UpgradeDialog';
import { Blueprints } from './Blueprints';

const ASK = 'POST /v1/requests';

const resource = aResource({
  blueprint: 'jobs',
  blueprint_digest: 'old',
  inputs: { size: 'small' },
  sensitive_inputs: ['token'],
});
const required = (name: string, sensitive = false) => ({
  name,
  type: 'string',
  shape: { kind: 'string' },
  description: '',
  required: true,
  sensitive,
});
const routes = {
  'GET /v1/blueprint-versions': () => ({
    items: [
      { blueprint: 'jobs', digest: 'new', label: 'v2', current: true, resources: 0 },
      { blueprint: 'jobs', digest: 'old', label: 'v1', resources: 3 },
    ],
  }),
  'GET /v1/blueprints/jobs/versions/new/changes': () => ({
    from: 'old',
    from_label: 'v1',
    resources: 3,
    private: 1,
    changes: [
      {
        subject: 'output',
        name: 'url',
        difference: 'removed',
        text: 'is gone',
        resources: 2,
        referrers: 1,
      },
    ],
    warnings: ['No moved block keeps the objects of aws_sqs_queue.dead.'],
  }),
  'GET /v1/blueprints/jobs/versions/old': () => ({
    variables: [required('size'), required('token', true)],
  }),
  'GET /v1/blueprints/jobs/versions/new': () => ({
    variables: [required('tier'), required('key', true)],
    renames: { size: 'tier', token: 'key' },
  }),
  [ASK]: () => ({ resource, run: aRun() }),
};

it('says on request how a version differs from the one before', async () => {
  await show(<Blueprints />, { routes });
  await press('Changes in jobs v2');
  expect((await screen.findByText('url')).parentElement?.textContent).toBe(
    'The output url is gone.2 resources, referred to by 1',
  );
  expect(screen.getByText('Not counted: 1 private resource')).toBeTruthy();
  expect(screen.getByText(/No moved block keeps/)).toBeTruthy();
});

it('asks for no renamed input again in an upgrade', async () => {
  const nothing = () => {};
  const { callsTo } = await show(
    <UpgradeDialog
      resource={resource}
      onChange={nothing}
      onSubmitted={nothing}
      onClose={nothing}
    />,
    { routes },
  );
  await screen.findByDisplayValue('small');
  expect(screen.getByText('It was called size.')).toBeTruthy();
  expect(screen.queryByText(/values are dropped/)).toBeNull();
  await press('Preview');
  await waitFor(() => expect(callsTo(ASK)).toHaveLength(1));
  expect(callsTo(ASK)[0].body).toMatchObject({ upgrade: true });
  expect(JSON.stringify(callsTo(ASK)[0].body)).not.toMatch(/small|tier|key/);
});
