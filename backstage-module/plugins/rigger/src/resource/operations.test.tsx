import { fireEvent, screen, waitFor } from '@testing-library/react';
import type { Resource } from '@rigger/backstage-plugin-common';
import { aResource } from '@rigger/testing';
import { press, show } from '../__testUtils__/show';
import { Actions } from './Actions';

const operations = [
  { name: 'rebuild', title: 'Rebuild', replace: ['aws_instance.this'] },
  { name: 'rotate', title: 'Rotate', replace: ['random_password.this'], despite_protection: true },
];
const items = [
  { address: 'aws_instance.this', type: 'aws_instance', holds_data: true },
  { address: 'aws_eip.this["a"]', type: 'aws_eip' },
];

/** Returns the requests that the card sends. */
async function showActions(changes: Partial<Resource> = {}) {
  const resource = aResource({ blueprint: 'web', blueprint_digest: 'v1', ...changes });
  const sent: unknown[] = [];
  await show(<Actions resource={resource} onChange={() => {}} onSubmitted={() => {}} />, {
    routes: {
      'GET /v1/blueprints/web/versions/v1': () => ({ variables: [], operations }),
      [`GET /v1/resources/${resource.id}/objects`]: () => ({ items }),
      'POST /v1/requests': ({ body }) => {
        sent.push(body);
        return {};
      },
    },
  });
  return sent;
}

it("previews an operation of the resource's own version", async () => {
  const sent = await showActions();
  await press('Rotate');
  await waitFor(() =>
    expect(sent).toMatchObject([{ action: 'apply', operation: 'rotate', preview: true }]),
  );
});

it('offers a protected resource only what its protection allows', async () => {
  await showActions({ protected: true });
  expect(await screen.findByRole('button', { name: 'Rebuild' })).toHaveProperty('disabled', true);
  expect(screen.getByRole('button', { name: 'Rotate' })).toHaveProperty('disabled', false);
});

it('previews the replacement of the objects that are chosen', async () => {
  const sent = await showActions();
  await press('More');
  fireEvent.click(await screen.findByRole('menuitem', { name: 'Replace an object' }));
  await screen.findByText('What it holds is lost.');
  fireEvent.click(screen.getByRole('checkbox', { name: 'aws_eip.this["a"]' }));
  await press('Preview');
  await waitFor(() =>
    expect(sent).toMatchObject([{ replace: ['aws_eip.this["a"]'], preview: true }]),
  );
});
