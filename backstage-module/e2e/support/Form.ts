import { expect, type Page } from '@playwright/test';
import { Backstage } from './Backstage';

/** The form of a blueprint's template. */
export class Form {
  readonly #page: Page;
  readonly #template: string;

  constructor(page: Page, template = 'aws-ec2') {
    this.#page = page;
    this.#template = template;
  }

  async open() {
    const backstage = new Backstage(this.#page.request);
    await backstage.untilEntity(`template/default/${this.#template}`);
    await backstage.untilEntity('group/default/team-a');
    await this.#page.goto(`/create/templates/default/${this.#template}`);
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

  press(name: string) {
    return this.#page.getByRole('button', { name, exact: true }).click();
  }

  /** Goes through the optional steps of aws-ec2 and starts the task. */
  async submit(details: Record<string, string> = {}) {
    await this.press('Next');
    await expect(this.field('Description')).toBeVisible();
    for (const [name, value] of Object.entries(details)) await this.field(name).fill(value);
    await this.press('Next');
    await this.create();
  }

  /** Starts the task from the last step. */
  async create() {
    await this.press('Review');
    await this.press('Create');
    await this.#page.waitForURL('**/create/tasks/*');
  }
}
