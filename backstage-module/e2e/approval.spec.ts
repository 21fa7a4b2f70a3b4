import { Backstage } from './support/Backstage';
import { expectLegible, expectUsable } from './support/legible';
import { expect, test } from './support/test';

test(
  'every page and notice is true through a preview, a rejection, an approval and a cancel',
  { tag: '@paced' },
  async ({ request, page, portal, sandbox, name }) => {
    const { card, dialog } = portal;
    const entity = `/catalog/default/resource/${name}`;
    const over = /waited for a review.*needs no decision/;
    const queued = page.getByRole('row', { name });
    const lastRun = async () =>
      `/rigger/runs/${(await sandbox.rigger().getResource(name)).last_run_id}`;
    async function told(provider: 'guest' | 'admin', expected: RegExp[]) {
      const backstage = new Backstage(request, provider);
      await expect
        .poll(() => backstage.notices(name))
        .toEqual(expected.map(text => expect.stringMatching(text)));
    }
    async function preview(type: string) {
      await portal.button('Resize').click();
      await portal.choose('New type', new RegExp(`^${type}`));
      await portal.button('Preview').click();
      await expect(portal.button('Apply')).toBeEnabled();
    }
    async function decide(verdict: string, comment: string) {
      await portal.signIn('admin', '/rigger/approvals');
      await expect(queued).toContainText('an approver for team-a');
      await queued.getByRole('link').click();
      await page.getByLabel('Comment').fill(comment);
      await portal.button(verdict).click();
    }

    await sandbox.create(name);
    const id = await sandbox.instanceIdOf(name);
    await portal.openEntity(name);

    await test.step('a dear preview is its requester’s to discard, and reaches no approver', async () => {
      await preview('m5.4xlarge');
      await expect(dialog).toContainText('Once confirmed, it waits for a review.');
      await expect(dialog.getByRole('row', { name: 'instance_type' }).last()).toContainText(
        '"t3.micro" → "m5.4xlarge"',
      );
      await expect(dialog).toContainText(/\/month \(\+\$\d+\.\d\d\)/);
      expect((await sandbox.instance(id)).type).toBe('t3.micro');
      await portal.button('Discard').click();
      await expect(portal.state).toHaveText('Ready');
      await expect(card.getByRole('link', { name: 'View run' })).toHaveCount(0);

      await preview('m5.4xlarge');
      await portal.signIn('admin', '/rigger/approvals');
      await expect(portal.region('Waiting for a decision')).toContainText(/Nothing is|Expires/);
      await expect(queued).toHaveCount(0);
      await page.goto(await lastRun());
      await expect(portal.button('Confirm')).toBeDisabled();
      await told('admin', []);
    });

    await test.step('a rejection is shown as one, at its own time', async () => {
      // The preview that was left behind gives way.
      await portal.signIn('team-a', entity);
      await preview('m5.4xlarge');
      await portal.button('Apply').click();
      await told('guest', [/waits for a review.*The cost rises/]);
      await expect(portal.state).toHaveText('Awaiting approval');
      await expect(card).toContainText('t3.micro');

      await decide('Reject', 'Half of that will do.');
      await expect(portal.runStatus).toHaveText('Rejected');
      await expect(page.getByText('It changed nothing.')).toBeVisible();
      await expect(portal.region('Runs').getByRole('link')).toHaveText([
        /Rejected/,
        /Discarded/,
        /Discarded/,
        /Succeeded/,
      ]);
      await expectLegible(portal.region(`${name}: Resize to m5.4xlarge`));
      await told('admin', [/was rejected by admin.*Half of that will do/, over]);
      await told('guest', [/was rejected by admin.*Half of that will do/, over]);
      await portal.signIn('team-a', entity);
      await expect(portal.state).toHaveText('Ready');
    });

    await test.step('an approval applies the plan', async () => {
      await preview('m5.4xlarge');
      await portal.button('Apply').click();
      // Leaving the page sooner could cut the confirmation off.
      await expect(dialog).toBeHidden();
      await decide('Approve', 'For the load test.');
      await expect(portal.runStatus).toHaveText('Succeeded');
      await portal.signIn('team-a', entity);
      await expect(card).toContainText('m5.4xlarge');
      await told('guest', [/was approved by admin.*For the load test/, over, /was rejected/, over]);
    });

    await test.step('a resize that is cancelled half way shows what exists', async () => {
      // The provider waits for the disk, which leaves time to cancel after the type has changed.
      const inputs = { instance_type: 't3.small', disk_size_gb: 40 };
      const { run } = await sandbox.rigger().submit({ action: 'apply', name, inputs });
      await page.goto(`/rigger/runs/${run.id}`);
      await expect(page.getByRole('log')).toContainText('aws_instance.this: Modifying');
      await portal.button('Cancel run').click();
      await expect(portal.runStatus).toHaveText('Cancelled');
      await expect(
        portal.region(`${name}: Resize to t3.small and change disk_size_gb`),
      ).toContainText('is now running, as t3.small');
      expect(await sandbox.instance(id)).toEqual({ state: 'running', type: 't3.small' });

      await page.goto(entity);
      await expect(portal.state).toHaveText('Failed');
      await expect(card).toContainText(/The apply was cancelled.*It changed instance_type/);
      await expect(card).toContainText(/Typet3\.small.*\$22\.03/);
      await portal.button('Check for drift').click();
      await expect(card).toContainText(/DriftNoneChecked/);
      await expectLegible(card);
      await card.getByRole('link', { name: 'View run' }).click();
      await page.waitForURL(`**/${run.id}`);
      await page.goto(`/rigger?q=${name}`);
      await expect(queued).toContainText(/Failed.*t3\.small.*\$22\.03/);
    });
  },
);

test('an owner shares a resource, and an administrator cuts a reference to it', async ({
  page,
  portal,
  sandbox,
  name,
}) => {
  const [blueprint, user] = [`echo-${name}`, `${name}-user`];
  await sandbox.publishEcho(blueprint);
  await sandbox.create(name, { blueprint, inputs: { text: 'shared' } });
  await portal.openEntity(name);
  await portal.more('Share');
  await portal.dialog.getByLabel('Shared with').fill(' Team-B ');
  await portal.button('Preview').click();
  await expect(portal.dialog).toContainText('Share it with team-b.');
  await portal.button('Apply').click();
  await expect(portal.card).toContainText('Shared withteam-b');

  const references = { text: `${name}.text` };
  await sandbox.create(user, { blueprint, inputs: {}, references }, 'team-b');
  const usedBy = page.getByRole('group', { name: 'Used by' });
  await expect(usedBy).toContainText(`${user} (team-b)`);
  await expect(portal.button('Cut')).toHaveCount(0);
  await expect(portal.button('Destroy')).toBeDisabled();

  await portal.signIn('admin', page.url());
  await expectUsable(portal.dialog, () => portal.button('Cut').click());
  await portal.dialog.getByRole('button', { name: 'Cut' }).click();
  await expect(usedBy).toHaveCount(0);
  await expect(portal.button('Destroy')).toBeEnabled();
});
