import { screen, waitFor, within } from '@testing-library/react';
import type { Compliance as Report } from '@rigger/backstage-plugin-common';
import type { Handler } from '@rigger/testing';
import { press, show } from '../__testUtils__/show';
import { Compliance } from './Compliance';

const none = { denied: 0, held: 0, unknown: 0, concealed: 0 };
const report: Report = {
  guardrails_version: 3,
  as_of: '2026-01-01T00:00:00Z',
  pending: 0,
  owners: [
    { ...none, owner: 'group:default/team-a', resources: 2, denied: 1 },
    { ...none, owner: 'group:default/payments', resources: 5, concealed: 5 },
  ],
  occasional: [{ name: 'freeze', resources: 2 }],
  items: [
    {
      name: 'web-1',
      owner: 'group:default/team-a',
      breaches: [{ kind: 'rule', by: 'no-metal', effect: 'deny', message: 'No metal.' }],
    },
  ],
};

it('lists breaches, claims nothing of a private owner, and narrows to one owner', async () => {
  const owners: (string | null)[] = [];
  const answer: Handler = ({ query }) => {
    owners.push(query.get('owner'));
    return report;
  };
  await show(<Compliance />, { routes: { 'GET /v1/compliance': answer } });
  await screen.findByText('Denied by no-metal');
  expect(screen.getByRole('link', { name: 'web-1' }).getAttribute('href')).toBe(
    '/rigger/resources/web-1',
  );
  const payments = await screen.findByRole('row', { name: /payments/ });
  expect(within(payments).getAllByText('Private')).toHaveLength(3);
  await screen.findByText(/freeze \(2 resources\)/);

  await press('team-a');
  await waitFor(() => expect(owners.at(-1)).toBe('group:default/team-a'));
});

it('does not call a fleet clean while it is being judged', async () => {
  const partial = { ...report, pending: 900, items: [] };
  await show(<Compliance />, { routes: { 'GET /v1/compliance': () => partial } });
  expect(await screen.findByText('Still judging 900 resources.')).toBeTruthy();
  await screen.findByText('No breaches so far');
});
