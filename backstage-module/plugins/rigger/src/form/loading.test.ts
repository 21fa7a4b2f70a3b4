import { screen, waitFor } from '@testing-library/react';
import { field, name, open, review, type } from '../__testUtils__/form';
import { fill, press } from '../__testUtils__/show';

it('loads an existing resource, and asks only for what was changed or cleared', async () => {
  const { asked, submit } = await open();
  await name(' Web-1 ', /web-1 exists/);

  expect(field('Region')).toMatchObject({ value: 'eu-west-1', disabled: true });
  expect(field('Repository name')).toMatchObject({ value: 'web-1', disabled: true });
  expect(field('Instance type').value).toBe('t3.small');
  expect(field('Description').value).toBe('The shop');

  type('Instance type', 't3.large');
  type('Main tag in the catalog', 'sales');
  type('Key pair', '');
  const page = await review();

  expect(asked()).toEqual({
    action: 'apply',
    name: ' Web-1 ',
    blueprint: 'aws-ec2',
    inputs: { instance_type: 't3.large', key_name: null },
    tags: ['sales', 'shop'],
    if_revision: 1,
  });
  expect(page).toContain('Instance type: t3.small → t3.large');
  expect(page).toContain('Key pair: ops → not set');
  expect(page).not.toContain('The shop');

  await press('Back');
  await screen.findByText(/web-1 exists/);
  expect(field('Instance type').value).toBe('t3.large');
  expect(await review()).toBe(page);
  expect(await submit()).toMatchObject({ rigger_loaded: { id: 'res-1' } });
});

it("leaves none of a resource's values behind, and gives back what was typed before", async () => {
  const { asked } = await open();
  await name('web', /web is available/);
  type('Image', 'ami-1');
  await name('web-1', /web-1 exists/);
  type('Description', 'The shop, edited');
  type('Key pair', 'mine');

  await name('db', /db exists/);
  expect(asked()).toEqual({
    action: 'apply',
    name: 'db',
    blueprint: 'aws-ec2',
    inputs: { ami: 'ami-1' },
    if_revision: 1,
  });

  await name('web-10', /web-10 is available/);
  expect(asked()).toEqual({
    action: 'apply',
    name: 'web-10',
    blueprint: 'aws-ec2',
    region: 'us-east-1',
    inputs: { instance_type: 't3.micro', ami: 'ami-1' },
  });
});

it('keeps an answer that was given before the resource had loaded', async () => {
  const { asked } = await open();
  type('Name', 'web-1');
  type('Instance type', 't3.large');
  await review();

  expect(asked()).toEqual({
    action: 'apply',
    name: 'web-1',
    blueprint: 'aws-ec2',
    inputs: { instance_type: 't3.large' },
    if_revision: 1,
  });
});

it('loads nothing from a resource of another kind', async () => {
  const refusal = { code: 'x', field: 'blueprint', message: 'web-1 is not a bucket.' };
  await open({ blueprint: 'aws-s3-bucket', refuse: () => [refusal] });
  await name('web-1', /web-1 is not a bucket/);

  expect(field('Description').value).toBe('');
});

it('keeps a type that was chosen before an existing name was typed', async () => {
  const { asked } = await open();
  type('Instance type', 't3.large');
  await name('web', /web is available/);
  await name('web-1', /web-1 exists/);

  expect(field('Instance type').value).toBe('t3.large');
  expect(await review()).toContain('Instance type: t3.small → t3.large');
  expect(asked()).toHaveProperty('inputs', { instance_type: 't3.large' });
});

it('says nothing of an expiry that stays', async () => {
  const { asked } = await open();
  await name('trial', /trial exists/);
  expect(field('Lifetime').value).toBe('');
  type('Lifetime', '8h');
  await waitFor(() => expect(asked()).toHaveProperty('ttl', '8h'));
  type('Lifetime', '');

  expect(await review()).toMatch(/^(?!.*Lifetime).*You have changed nothing/);
});

it('shows the inputs of the version that a resource is on', async () => {
  const { asked } = await open({ blueprint: 'aws-s3-bucket' });
  await screen.findByLabelText('Harden');
  fill('Quota', '5');
  await name('old', /old exists/);

  expect(screen.queryByLabelText('Harden')).toBeNull();
  expect(field('ACL').value).toBe('private');
  fill('ACL', 'public-read');
  await review();
  expect(asked()).toHaveProperty('inputs', { acl: 'public-read' });
});
