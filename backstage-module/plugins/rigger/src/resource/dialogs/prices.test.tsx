import { screen } from '@testing-library/react';
import { aResource } from '@rigger/testing';
import { show } from '../../__testUtils__/show';
import { ResizeDialog } from './ResizeDialog';
import { StopDialog } from './StopDialog';

const charge = { address: 'aws_instance.this', what: '', basis: 'list_price' } as const;
const resource = aResource({
  instance_type: 't3.micro',
  blueprint_digest: 'v1',
  power: 'running',
  cost: { monthly_usd: 12.84, stopped_usd: 1.6 },
  charges: [
    { ...charge, monthly_usd: 7.59, instance: true },
    { ...charge, monthly_usd: 1.6 },
    { ...charge, monthly_usd: 3.65 },
  ],
});
const props = { resource, onChange: () => {}, onSubmitted: () => {}, onClose: () => {} };

it('offers types at prices that compare with the present one', async () => {
  const instance_types = [{ name: 't3.small', cost: { monthly_usd: 15.18 } }];
  await show(<ResizeDialog {...props} />, {
    routes: {
      'GET /v1/options': () => ({ instance_types }),
      [`GET /v1/blueprints/${resource.blueprint}/versions/v1`]: () => ({ variables: [] }),
    },
  });
  expect(screen.getByText(/It is now a t3\.micro \(\$12\.84\/month\)/)).toBeTruthy();
  expect(await screen.findByText('t3.small · $20.43/month')).toBeTruthy();
});

it('says what a stop saves', async () => {
  await show(<StopDialog {...props} />);
  expect(screen.getByText('Its cost goes from $12.84/month to $1.60/month.')).toBeTruthy();
});
