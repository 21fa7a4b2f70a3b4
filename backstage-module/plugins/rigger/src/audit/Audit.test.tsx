import { screen } from '@testing-library/react';
import type { AuditEntry, Webhook } from '@rigger/backstage-plugin-common';
import type { Handler } from '@rigger/testing';
import { fill, press, show } from '../__testUtils__/show';
import { Audit } from './Audit';

const ended: AuditEntry = {
  id: 2,
  time: '2026-01-01T00:00:00Z',
  actor: 'user:default/ann',
  via: 'cli',
  action: 'run.succeeded',
  outcome: 'succeeded',
  resource: 'web',
  run_id: 'run-1',
  plan_digest: '0123456789abcdef',
  guardrails_version: 7,
  approvals: [
    { by: 'user:default/bo', for: 'group:default/team-a', plan_digest: '0123456789abcdef' },
  ],
};
const denied: AuditEntry = {
  id: 1,
  time: '2026-01-01T00:00:00Z',
  actor: 'user:default/cy',
  via: 'cli',
  action: 'denied.apply',
  outcome: 'denied',
  detail: 'No <b>public</b> buckets.',
};
const audit: Handler = ({ query }) => ({
  items: query.get('actor') === 'cy' && query.get('outcome') === 'denied' ? [denied] : [ended],
});

it('shows who approved which plan, and filters by the address', async () => {
  await show(<Audit />, {
    at: '/rigger/audit?outcome=denied',
    routes: { 'GET /v1/audit': audit, 'GET /v1/webhooks': () => ({ items: [] }) },
  });
  await screen.findByText('Approved by bo for team-a');
  expect(screen.getByText('Plan 0123456789ab')).toBeTruthy();
  expect(screen.getByText('Guardrails version 7')).toBeTruthy();
  expect(screen.queryByText('Webhooks')).toBeNull();
  fill('Actor', 'Cy');
  expect(await screen.findByText('No <b>public</b> buckets.')).toBeTruthy();
});

it('shortens a digest, and keeps the whole of it at hand', async () => {
  const detail = `version 3, sha256:${'ab'.repeat(32)}, from vm`;
  await show(<Audit />, {
    routes: {
      'GET /v1/audit': () => ({ items: [{ ...denied, detail }] }),
      'GET /v1/webhooks': () => ({ items: [] }),
    },
  });
  const shown = await screen.findByText('version 3, sha256:abababababab…, from vm');
  expect(shown.title).toBe(detail);
});

it('says why a receiver fails, and tests it', async () => {
  const siem: Webhook = {
    name: 'siem',
    format: 'standard',
    events: ['run.failed'],
    backlog: 3,
    delivered: 9,
    dropped: 0,
    failure: 'It answered 503.',
    failed_at: '2026-01-01T00:00:00Z',
  };
  await show(<Audit />, {
    routes: {
      'GET /v1/audit': audit,
      'GET /v1/webhooks': () => ({ items: [siem] }),
      'POST /v1/webhooks/siem/test': () => ({ name: 'siem', delivered: true }),
    },
  });
  await screen.findByText('Failed. It answered 503.');
  await press('Test siem');
  expect(await screen.findByText('siem took the event.')).toBeTruthy();
});
