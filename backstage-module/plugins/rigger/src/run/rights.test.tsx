import { AuthorizeResult } from '@backstage/plugin-permission-common';
import { permissionApiRef, type PermissionApi } from '@backstage/plugin-permission-react';
import { screen, waitFor } from '@testing-library/react';
import type { Approval } from '@rigger/backstage-plugin-common';
import { aRun } from '@rigger/testing';
import { show } from '../__testUtils__/show';
import { partsGiven, reviewers } from '../text/runs';
import { RunActions } from './RunActions';

const half: Approval = {
  kind: 'review',
  reasons: [],
  plan_digest: 'plan',
  expires_at: '',
  reviews: [
    {
      owner: 'group:default/team-a',
      reasons: [],
      needed: 2,
      approvals: [{ by: 'user:default/ana' }],
    },
  ],
};

it('says how many have approved, and who', () => {
  expect(reviewers(half)).toContain('2 approvers for team-a (1 of 2 so far)');
  expect(partsGiven(half)).toEqual([expect.stringMatching(/ana has approved it for team-a/)]);
});

it("hides the buttons that Backstage's policy denies", async () => {
  const policy: PermissionApi = {
    authorize: async ({ permission }) => ({
      result:
        permission.name === 'rigger.run.approve' ? AuthorizeResult.DENY : AuthorizeResult.ALLOW,
    }),
  };
  const run = aRun({ status: 'awaiting_approval', approval: half });
  await show(<RunActions run={run} onChange={() => {}} onRetried={() => {}} />, {
    apis: [[permissionApiRef, policy]],
  });

  await waitFor(() =>
    expect(screen.getAllByRole('button').map(button => button.textContent)).toEqual(['Cancel run']),
  );
});
