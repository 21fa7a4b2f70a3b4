import { AwsClient } from 'aws4fetch';
import { Form } from './support/Form';
import { BUCKET } from './support/Sandbox';
import { expect, test } from './support/test';

test('the form holds back what Rigger would refuse, and warns of a review', async ({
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

  await form.begin(name);
  await form.field('Component').fill('ordres');
  await form.pick('Instance type', 'm5.4x', /^m5\.4xlarge/);
  await expect(page.getByText('The catalog has no Component ordres')).toBeVisible();
  await expect(await form.review()).toContainText('Nothing changes until someone else approves');
});

test('the form destroys a bucket that holds objects when told to force it', async ({
  page,
  sandbox,
  name,
}) => {
  const inputs = { bucket_name: name, tags: { team: 'a' } };
  await sandbox.create(name, { ...BUCKET, inputs });
  const { aws_access_key_id, aws_secret_access_key, aws_endpoint } = sandbox.info;
  const s3 = new AwsClient({
    accessKeyId: aws_access_key_id,
    secretAccessKey: aws_secret_access_key,
    service: 's3',
    region: 'us-east-1',
  });
  const put = await s3.fetch(`${aws_endpoint}/${name}/a.txt`, { method: 'PUT', body: 'a' });
  expect(put.status).toBe(200);

  const instances = new Form(page);
  await instances.open();
  await page.getByRole('radio', { name: 'destroy' }).check();
  await instances.field('Name').fill(name);
  await expect(instances.refused('Name')).toContainText('aws-s3-bucket');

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
