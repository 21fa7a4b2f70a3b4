import { screen } from '@testing-library/react';
import { show } from '../__testUtils__/show';
import { PlanView } from './PlanView';

it('shows the actions that a plan invokes', async () => {
  const address = 'action.aws_ec2_stop_instance.this';
  const actions = [
    {
      address,
      type: 'aws_ec2_stop_instance',
      trigger: 'terraform_data.this',
      values: { instance_id: 'i-1' },
    },
  ];
  await show(<PlanView plan={{ add: 0, change: 0, destroy: 0, digest: 'd', actions }} />);
  screen.getByText('1 to invoke');
  expect(screen.getByRole('table', { name: address }).textContent).toBe('instance_id"i-1"');
});
