import { Form } from './support/Form';
import { expectUsable } from './support/legible';
import { expect, test } from './support/test';

const module = `
variable "rules" {
  description = "Who may connect."
  type        = list(object({ port = number, cidrs = optional(list(string), ["10.0.0.0/8"]) }))
  default     = []
}
variable "queues" {
  description = "The queues to make, by name."
  type        = map(object({ fifo = optional(bool, true), delay_seconds = optional(number, 30) }))
  default     = {}
}
variable "private_key" {
  description = "In PEM form."
  type        = string
  sensitive   = true
}
variable "serial" {
  description = "The first serial number."
  type        = number
  default     = 1
}
variable "extra" {
  description = "Passed on as it is."
  type        = any
  default     = null
}
variable "greeting" {
  description = "Shown at sign-in."
  type        = string
  default     = "Hello"
}
variable "backup" {
  description = "How backups are kept."
  type        = object({ days = optional(number, 7), encrypted = optional(bool, true) })
  default     = {}
}
variable "zone" {
  description = "Where the disk is."
  type        = string
  default     = null
}
variable "tags" {
  description = "For the objects in AWS."
  type        = map(string)
  default     = {}
}
resource "terraform_data" "this" {}
output "received" {
  value = jsonencode([var.rules, var.queues, var.serial, var.extra, var.greeting])
}
output "key" {
  value = nonsensitive(sha256(var.private_key) == sha256("one\\ntwo\\nthree\\n"))
}
output "serial" { value = var.serial }`;

test('the module receives what was typed into a published form', async ({
  page,
  portal,
  sandbox,
  name,
}) => {
  const blueprint = `nine-${name}`;
  await sandbox.publish(blueprint, module);
  const outputs = async () => (await sandbox.rigger().getResource(name)).outputs;

  const form = new Form(page, blueprint);
  await form.begin(name);
  await form.pick('Region', 'us-east-1');
  const [first, last] = await Promise.all(
    ['Rules', 'AWS tags'].map(input => form.group(input).boundingBox()),
  );
  expect(last!.y + last!.height - first!.y, 'the height of nine inputs').toBeLessThan(700);
  await expect(page.locator('form :is(h1, h2, h4, h5, h6)')).toHaveCount(0);

  await form.press('Add to Rules');
  await form.field('Rules 1 Port').fill('22');
  await form.press('Add to Queues');
  await form.field('Queues key 1').fill('orders');
  await form.field('Private key').pressSequentially('one\ntwo\nthree\n');
  await form.field('Serial').fill('12345678901234567890');
  await form.field('Extra').fill('{"share": 0.1234567890123456789}');
  await form.field('Greeting').fill('${{ secrets.rigger_inputs }}');
  await form.field('Zone').fill('eu-west-1a');
  await form.press('Review');
  await expect(form.refused('Zone')).toContainText('this resource is in us-east-1');
  await expect(await form.review({ Zone: '', Lifetime: '8 hours' })).not.toContainText('three');
  await form.submit();
  await form.untilDone();

  const received = (port: number) =>
    `[[{"cidrs":["10.0.0.0/8"],"port":${port}}],{"orders":{"delay_seconds":30,"fifo":true}},` +
    '12345678901234567890,{"share":0.1234567890123456789},"${{ secrets.rigger_inputs }}"]';
  expect(await outputs()).toMatchObject({ received: received(22), key: true });

  const { expires_at } = await sandbox.rigger().getResource(name);
  await form.press('More options');
  await page.getByRole('menuitem', { name: 'Start Over' }).click();
  await expect(page.getByText(`${name} exists.`)).toBeVisible();
  await form.press('Keep the present Private key');
  await expect(await form.review()).toContainText('You have changed nothing.');

  await form.open();
  await expectUsable(page.locator('form'), async () => {
    await form.field('Name').fill(name);
    await expect(form.field('Queues key 1')).toHaveValue('orders');
  });
  await form.review({ 'Rules 1 Port': '2222' });
  await form.submit();
  await form.untilDone();
  expect(await sandbox.rigger().getResource(name)).toMatchObject({
    outputs: { received: received(2222), key: true },
    expires_at,
  });

  await portal.openEntity(name);
  await expect(portal.card).toContainText('12345678901234567890');
});
