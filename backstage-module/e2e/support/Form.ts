import { expect, type Page } from '@playwright/test';

/** The form of the aws-ec2 template. */
export class Form {
  readonly #page: Page;

  constructor(page: Page) {
    this.#page = page;
  }

  async open() {
    await this.#page.goto('/create/templates/default/aws-ec2');
  }

  field(name: string) {
    return this.#page.getByRole('textbox', { name, exact: true });
  }

  async pick(name: string, typed: string, option: string | RegExp = typed) {
    await this.field(name).fill(typed);
    await this.#page.getByRole('option', { name: option }).click();
  }

  async begin(name: string, action: 'apply' | 'destroy', owner = 'team-a') {
    await this.open();
    await this.field('Name').fill(name);
    await this.#page.getByRole('radio', { name: action }).check();
    await this.field('Owner').click();
    await this.#page
      .getByRole('option', { name: new RegExp(owner.replace('-', '.'), 'i') })
      .click();
  }

  /** Goes through the optional steps and starts the task. */
  async submit(details: Record<string, string> = {}) {
    const press = (name: string) => this.#page.getByRole('button', { name, exact: true }).click();
    await press('Next');
    await expect(this.field('Description')).toBeVisible();
    for (const [name, value] of Object.entries(details)) await this.field(name).fill(value);
    await press('Next');
    await press('Review');
    await press('Create');
    await this.#page.waitForURL('**/create/tasks/*');
  }
}
