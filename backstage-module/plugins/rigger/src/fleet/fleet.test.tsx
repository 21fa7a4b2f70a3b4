import { screen, waitFor } from '@testing-library/react';
import type { Stray } from '@rigger/backstage-plugin-common';
import { aResource, inTurn, problem, type Handler } from '@rigger/testing';
import { fill, press, show } from '../__testUtils__/show';
import { Resources } from './Resources';
import { Strays } from './Strays';

const summary = () => ({ items: [{ owner: 'team-a', resources: 2, monthly_usd: 9, unpriced: 0 }] });

function showFleet(at: string, routes: Record<string, Handler> = {}) {
  const list: Handler = ({ query }) =>
    query.has('cursor')
      ? { items: [aResource({ id: 'b', name: 'second' })] }
      : { items: [aResource({ id: 'a', name: 'first' })], next_cursor: 'a' };
  return show(<Resources />, {
    at,
    routes: { 'GET /v1/resources': list, 'GET /v1/summary': summary, ...routes },
  });
}

const nameBox = () => screen.getByLabelText<HTMLInputElement>('Name').value;

it('keeps the page in the address, until a filter changes', async () => {
  const page = await showFleet('/rigger?region=us-east-1');
  await press('Next');
  await screen.findByText('second');
  expect(page.address()).toBe('/rigger?region=us-east-1&after=a');
  fill('Name', 'fir');
  await screen.findByText('first');
  expect(page.address()).toBe('/rigger?region=us-east-1&q=fir');
});

it('opens at the page that the address names', async () => {
  await showFleet('/rigger?after=a');
  await screen.findByText('second');
  await press('Previous');
  expect(await screen.findByText('first')).toBeTruthy();
});

it('shows in the Name box only the filter that is applied', async () => {
  const page = await showFleet('/rigger');
  fill('Name', 'web');
  await waitFor(() => expect(page.address()).toBe('/rigger?q=web'));
  page.go('/rigger');
  expect(nameBox()).toBe('');
  page.back();
  expect(nameBox()).toBe('web');
});

it('says when the costs cannot be loaded, and tries again', async () => {
  const failing = inTurn(problem(400, 'invalid_request', 'No sum.'), summary);
  await showFleet('/rigger', {
    // The owner filter asks for the summary too, with the retired.
    'GET /v1/summary': (call, res) => (call.query.has('retired') ? summary() : failing(call, res)),
  });
  await screen.findByText('The costs could not be loaded.');
  expect(screen.getByRole('alert').textContent).toContain('No sum.');
  await press('Try again');
  expect(await screen.findAllByText('$9.00')).toHaveLength(2);
});

it('links a stray to AWS and to its resource, and says what to do', async () => {
  const stray: Stray = {
    account_id: '123456789012',
    region: 'eu-west-1',
    type: 'aws_instance',
    cloud_id: 'i-1',
    resource_id: 'res-1',
    resource_name: 'web-1',
    last_run_id: 'run-1',
    first_seen: '2026-01-01T00:00:00Z',
    console_url: 'https://console.example/i-1',
    advice: 'Delete it.',
  };
  await show(<Strays />, { routes: { 'GET /v1/strays': () => ({ items: [stray] }) } });
  await screen.findByText('Delete it.');
  expect(screen.getAllByRole('link').map(link => link.getAttribute('href'))).toEqual([
    'https://console.example/i-1',
    '/rigger/runs/run-1',
  ]);
});

it('shows what is asked for apart from what exists', async () => {
  const waiting = aResource({
    name: 'huge',
    status: 'awaiting_approval',
    cost: { monthly_usd: 0 },
    asked_cost: { monthly_usd: 565.89 },
  });
  const totals = { owner: 'team-a', resources: 2, monthly_usd: 32, asked_usd: 565.89, unpriced: 0 };
  await showFleet('/rigger', {
    'GET /v1/resources': () => ({ items: [waiting] }),
    'GET /v1/summary': () => ({ items: [totals] }),
  });
  const team = await screen.findByRole('rowheader', { name: 'team-a' });
  expect(team.parentElement?.textContent).toBe('team-a$32.002 resources$565.89 more asked for');
  const asked = await screen.findByText('$565.89/month asked for');
  expect(asked.parentElement?.textContent).toBe('$0.00/month$565.89/month asked for');
});
