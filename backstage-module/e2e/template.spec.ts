import { AwsClient } from 'aws4fetch';
import { Form } from './support/Form';
import { expect, test } from './support/test';

const hostile =
  'a: #b ${file("x")} ${{ y }} <b>bold</b> <img src=x onerror=alert(1)> [link](/settings) *c*';

test('the form creates an instance, and destroys it again', async ({
  page,
  portal,
  sandbox,
  name,
}) => {
  const form = new Form(page);
  await form.begin(name);
  await expect(page.getByText(`${name} is available.`)).toBeVisible();
  await form.pick('Region', 'us-east', 'us-east-1');
  await form.pick('Instance type', 't2.sm', /^t2\.small \$\d+\.\d\d\/month$/);
  const summary = await form.review({
    Description: hostile,
    'Main tag in the catalog': 'cost-center',
  });
  await expect(summary).toContainText(/will create.*\$\d+\.\d\d a month.*Nobody has to approve/);
  await expect(summary).toContainText(hostile);
  await form.submit();
  await form.untilDone();
  await expect(page.getByText('Creation complete').first()).toBeAttached();
  await expect(page.getByRole('link', { name: /^(data\.aws|aws_)/ })).toHaveCount(0);

  await page.getByRole('button', { name: 'Open in catalog' }).click();
  await expect(portal.state).toHaveText('Ready');
  const id = await sandbox.instanceIdOf(name);
  await expect(portal.card).toContainText(id);
  expect(await sandbox.instance(id)).toEqual({ state: 'running', type: 't2.small' });
  expect(await sandbox.repository(name)).toMatchObject({ private: true, archived: false });
  const visibleText = async () => (await page.locator('body').innerText()).replace(/\p{Cf}/gu, '');
  await expect.poll(visibleText).toContain(hostile);

  await page.getByRole('link', { name: 'CI/CD' }).click();
  await expect(portal.region('Runs')).toContainText('guest');
  await expect(portal.runStatus).toHaveText('Succeeded');
  await expect(page.getByRole('log')).toContainText('aws_instance.this: Creation complete');

  const buckets = new Form(page, 'aws-s3-bucket');
  await buckets.open();
  await page.getByRole('radio', { name: 'destroy' }).check();
  await buckets.field('Name').fill(name);
  await expect(buckets.refused('Name')).toContainText('aws-ec2');

  const legacy = new Form(page, 'aws-ec2', '/legacy');
  await legacy.load(name);
  await expect(legacy.field('Instance type')).toHaveValue('t2.small');
  await expect(await legacy.review()).toContainText('You have changed nothing.');

  await form.load(name, 'destroy');
  await form.review();
  await form.submit();
  await form.untilDone();
  expect((await sandbox.instance(id)).state).toBe('terminated');
  await expect.poll(() => sandbox.repository(name)).toMatchObject({ archived: true });
  await expect.poll(() => portal.entity(name)).toBeUndefined();
});

test('the form holds back what Rigger would refuse, and says so at the field', async ({
  page,
  name,
}) => {
  const form = new Form(page);
  await form.begin('My VM');
  await form.field('Lifetime').fill('soon');
  await form.press('Review');
  await expect(form.refused('Name')).toContainText(/is not valid.*my-vm/);
  await expect(form.refused('Lifetime')).toContainText('soon');

  await form.begin(name, 'team-b');
  await expect(form.refused('Owner')).toContainText('team-b');
});

test('the form warns of a review, and the task then shows that it waits', async ({
  page,
  sandbox,
  name,
}) => {
  const form = new Form(page);
  await form.begin(name);
  await form.pick('Instance type', 'm5.4x', /^m5\.4xlarge/);
  await expect(await form.review()).toContainText('Nothing changes until someone else approves');
  await form.submit();

  await expect(page.getByRole('heading', { name: 'Waiting for approval' })).toBeVisible();
  const [run] = (await sandbox.rigger().listResourceRuns(name)).items;
  await expect(page.getByRole('link', { name: 'See the plan' })).toHaveAttribute(
    'href',
    new RegExp(`/rigger/runs/${run.id}$`),
  );
  await sandbox.rigger().cancelRun(run.id);
});

test('the form destroys a bucket that holds objects when told to force it', async ({
  page,
  sandbox,
  name,
}) => {
  const inputs = { bucket_name: name, tags: { team: 'a' } };
  const bucket = await sandbox.request(name, { blueprint: 'aws-s3-bucket', inputs });
  await sandbox.untilRun(bucket, 'succeeded');
  const { aws_access_key_id, aws_secret_access_key, aws_endpoint } = sandbox.info;
  const s3 = new AwsClient({
    accessKeyId: aws_access_key_id,
    secretAccessKey: aws_secret_access_key,
    service: 's3',
    region: 'us-east-1',
  });
  const put = await s3.fetch(`${aws_endpoint}/${name}/a.txt`, { method: 'PUT', body: 'a' });
  expect(put.status).toBe(200);

  const form = new Form(page, 'aws-s3-bucket');
  await form.load(name, 'destroy');
  await form.choose('Force destroy', 'true');
  const summary = await form.review();
  await expect(summary).toContainText(new RegExp(`will destroy the S3 bucket ${name}.*→ true`));
  await expect(summary).not.toContainText(/tags|Harden/);
  await form.submit();
  await form.untilDone();

  expect((await s3.fetch(`${aws_endpoint}/${name}`)).status).toBe(404);
});

test('the form works without its look-ups, and a refused request fails the step with the reason', async ({
  page,
  sandbox,
  name,
}) => {
  await page.route('**/api/rigger/**', route => route.abort());
  const form = new Form(page);
  await form.begin(name);
  await expect(page.getByText('Rigger could not check the name.')).toBeVisible();
  await form.pick('Instance type', 't2.mi', 't2.micro');
  await form.review({ Region: 'us-east1' });
  await form.submit();

  await expect(page.getByRole('alert')).toContainText(/us-east1.*Did you mean "us-east-1"/);
  expect(await sandbox.rigger().checkName(name)).toMatchObject({ available: true });
});
