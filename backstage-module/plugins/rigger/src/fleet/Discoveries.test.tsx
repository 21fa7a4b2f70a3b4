import { screen } from '@testing-library/react';
import { show } from '../__testUtils__/show';
import { Discoveries } from './Discoveries';

it('says that nothing was found only once the scan has ended', async () => {
  let ended: string | undefined = undefined;
  const scan = () => ({
    id: 's',
    regions: ['us-east-1'],
    found: 0,
    failures: [],
    finished_at: ended,
  });
  const nothing = () => ({ items: [] });
  await show(<Discoveries />, {
    routes: {
      'GET /v1/scans/latest': scan,
      'GET /v1/discoveries': nothing,
      'GET /v1/coverage': nothing,
    },
  });
  await screen.findByText('Still looking');
  expect(screen.queryByText('Nothing found')).toBeNull();
  ended = '2026-01-01T09:00:00Z';
  await screen.findByText('Nothing found');
});
