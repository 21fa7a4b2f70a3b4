import type { Finding } from '@rigger/backstage-plugin-common';
import { render, screen } from '@testing-library/react';
import { Findings } from './Findings';

const found: Finding = {
  scanner: 'trivy',
  rule: 'AWS-1',
  severity: 'high',
  message: 'Open',
  count: 1,
  effect: 'hold',
};

it('says what each finding does, and leaves its words as text', () => {
  const exception = { reason: 'It is public.', approver: 'security', until: '2027-06-30' };
  const { container } = render(
    <Findings
      findings={[
        { ...found, effect: 'deny', member: 'db', count: 2, message: '<img src="x">' },
        found,
        { ...found, effect: 'inform', exception },
      ]}
    />,
  );
  expect(container.textContent).toContain('Denies the run: trivy AWS-1 (high) in db, 2 times');
  expect(container.textContent).toContain('Needs a review: trivy AWS-1 (high)');
  expect(container.textContent).toContain('<img src="x">');
  expect(screen.getByRole('listitem', { hidden: true }).textContent).toContain(
    'Excepted by security until 2027-06-30: It is public.',
  );
});
