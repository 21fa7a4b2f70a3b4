import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { Form } from './support/Form';
import { PROGRAM } from './support/Sandbox';
import { expect, test } from './support/test';

const region = 'eu-west-1';
const description =
  'a: #b ${file("x")} ${{ y }} ~5 <b>not</b> <img src=x onerror=alert(1)> [link](/settings) *c* & a_b\\.';

test(
  'an instance is created, resized, changed by pull request and destroyed',
  { tag: ['@main', '@forges', '@packed'] },
  async ({ backstage, page, portal, sandbox, name }) => {
    const form = new Form(page);
    const stored = () => sandbox.rigger().getResource(name);
    const visibleText = async () =>
      (await page.locator('body').innerText()).replace(/\p{Cf}/gu, '');
    const kept = {
      region,
      owner: 'group:default/team-a',
      description,
      tags: ['infra', 'shop'],
      repo: { name: `${name}-infra` },
    };

    await test.step('the template creates it', async () => {
      await form.begin(name);
      await expect(page.getByText(`${name} is available.`)).toBeVisible();
      await form.pick('Region', 'eu-w', region);
      await form.pick('Instance type', 't3.sm', /^t3\.small about \$\d+\.\d\d\/month$/);
      const summary = await form.review({
        Description: kept.description,
        'Main tag in the catalog': 'infra',
        'Further tags in the catalog': 'shop',
        'Disk size in GiB': '30',
        'Repository name': kept.repo.name,
        Lifetime: '72h',
      });
      await expect(summary).toContainText(`${name} (t3.small) in ${region} for team-a`);
      await expect(summary).toContainText(/\$\d+\.\d\d a month.*Nobody has to approve/);
      await expect(summary).toContainText(description);
      await form.submit();
      await form.untilDone();
      await expect(page.getByText('Creation complete').first()).toBeAttached();
      await expect(page.getByRole('link', { name: /^(data\.aws|aws_)/ })).toHaveCount(0);
    });
    const created = await stored();
    const id = String(created.outputs.instance_id);

    await test.step('the entity shows its status and address', async () => {
      expect(created).toMatchObject({ ...kept, expires_at: expect.any(String) });
      await portal.button('Open in catalog').click();
      await expect(portal.state).toHaveText('Ready');
      await expect(portal.card).toContainText(String(created.outputs.private_ip));
      await expect.poll(visibleText).toContain(description);
      await expect
        .poll(() => backstage.entity(name))
        .toMatchObject({
          metadata: {
            labels: { 'rigger/status': 'ready' },
            annotations: { 'rigger/private-ip': created.outputs.private_ip },
          },
          spec: { owner: kept.owner },
        });
      expect(await backstage.locations(kept.repo.name)).toEqual([created.catalog_url]);
      expect(await sandbox.repository(kept.repo.name)).toMatchObject({ private: true });
    });

    await test.step('its tab shows the run with its log', async () => {
      await page.getByRole('link', { name: 'CI/CD' }).click();
      await expect(portal.region('Runs')).toContainText('guest');
      await expect(portal.runStatus).toHaveText('Succeeded');
      await expect(page.getByRole('log')).toContainText('aws_instance.this: Creation complete');
    });

    await test.step("the catalog's table shows its description as plain text", async () => {
      await page.getByRole('navigation', { name: 'sidebar nav' }).getByLabel('Catalog').click();
      await page
        .getByPlaceholder(/Search|Filter/)
        .first()
        .fill(name);
      await expect(page.getByRole('row', { name }).first()).toBeVisible();
      await expect.poll(visibleText).toContain(description);
    });

    await test.step('the form resizes it and loses nothing', async () => {
      await form.load(name);
      await expect(form.field('Region')).toHaveValue(region);
      await expect(form.field('Region')).toBeDisabled();
      await form.pick('Instance type', 't3.med', /^t3\.medium/);
      await expect(await form.review()).toContainText('Instance type: t3.small → t3.medium');
      await form.submit();
      await form.untilDone();

      expect(await sandbox.instance(id, region)).toEqual({ state: 'running', type: 't3.medium' });
      const resized = await stored();
      expect(resized).toMatchObject({ ...kept, expires_at: created.expires_at });
      expect(resized.inputs).toEqual({ instance_type: 't3.medium', disk_size_gb: 30 });
    });

    await test.step('a merged pull request changes it', async () => {
      const repo = kept.repo.name;
      const values = async () => (await sandbox.file(repo, 'terraform.tfvars')).text;
      await expect.poll(values).toContain('t3.medium');
      const pull = await sandbox.openPull(repo, text => `${text}\ntags = { Team = "web" }\n`);
      await expect.poll(() => sandbox.comments(repo, pull)).toContain('web');
      await sandbox.mergePull(repo, pull);

      await expect
        .poll(stored)
        .toMatchObject({ status: 'ready', inputs: { tags: { Team: 'web' } } });
      expect(await sandbox.tagsOf(id, region)).toHaveProperty('Team', 'web');
    });

    await test.step('the form destroys it although it has a snapshot', async () => {
      const snapshot = await sandbox.snapshot(id, region);
      await form.load(name, 'destroy');
      await expect(await form.review()).toContainText(
        `destroy the EC2 instance ${name} (t3.medium)`,
      );
      await form.submit();
      await form.untilDone();

      expect((await sandbox.instance(id, region)).state).toBe('terminated');
      expect(
        await sandbox.ec2('DescribeSnapshots', { 'SnapshotId.1': snapshot }, region),
      ).toContain(snapshot);
      await expect.poll(() => backstage.entity(name)).toBeUndefined();
      await expect.poll(() => backstage.locations(kept.repo.name)).toEqual([]);
      await expect.poll(() => sandbox.repository(kept.repo.name)).toMatchObject({ archived: true });
    });
  },
);

test(
  'doctor finds nothing that keeps entities out or owners from pushing',
  { tag: '@forges' },
  async ({ sandbox }) => {
    const { stdout } = await promisify(execFile)(PROGRAM, [
      'doctor',
      '--config',
      sandbox.configFile,
    ]);

    expect(stdout).toMatch(/^ok +Backstage catalog: nothing/m);
    expect(stdout).toMatch(/^ok +forge teams/m);
  },
);
