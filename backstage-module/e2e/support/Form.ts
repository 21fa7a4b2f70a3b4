import { expect, type Page } from '@playwright/test';
import { Backstage } from './Backstage';

/** The form of a blueprint's template. */
export class Form {
  readonly #page: Page;
  readonly #template: string;
  readonly #app: string;

  constructor(page: Page, template = 'aws-ec2', app = '') {
    this.#page = page;
    this.#template = template;
    this.#app = app;
  }

  async open() {
    const backstage = new Backstage(this.#page.request);
    await backstage.untilEntity(`template/default/${this.#template}`);
    await backstage.untilEntity('group/default/team-a');
    await this.#page.goto(`${this.#app}/create/templates/default/${this.#template}`);
  }

  /** A field together with what is said beneath it, if Rigger objects to it. */
  refused(name: string) {
    return this.#page.locator('[data-refused]').filter({ has: this.field(name) });
  }

  field(name: string) {
    return this.#page.getByRole('textbox', { name, exact: true });
  }

  /** A list, a map or an object among the inputs. */
  group(name: string) {
    return this.#page.getByRole('group', { name, exact: true });
  }

  /** Answers an input that has a fixed list of choices. */
  async choose(name: string, value: string) {
    await this.#page.getByRole('combobox', { name, exact: true }).selectOption(value);
  }

  async pick(name: string, typed: string, option: string | RegExp = typed) {
    await this.field(name).fill(typed);
    await this.#page.getByRole('option', { name: option }).click();
  }

  /** Opens the form for a resource that exists. */
  async load(name: string, action: 'apply' | 'destroy' = 'apply') {
    await this.open();
    await this.field('Name').fill(name);
    await this.#page.getByRole('radio', { name: action }).check();
    const note = action === 'apply' ? 'exists.' : 'will be destroyed.';
    await expect(this.#page.getByText(`${name} ${note}`)).toBeVisible();
  }

  /** Opens the form for a new resource. */
  async begin(name: string, owner = 'team-a') {
    await this.open();
    await this.field('Name').fill(name);
    await this.field('Owner').click();
    await this.#page
      .getByRole('option', { name: new RegExp(owner.replace('-', '.'), 'i') })
      .click();
  }

  press(name: string) {
    return this.#page.getByRole('button', { name, exact: true }).click();
  }

  /** Goes to the last page, and returns what it says. */
  async review(answers: Record<string, string> = {}) {
    for (const [name, value] of Object.entries(answers)) await this.field(name).fill(value);
    await this.press('Review');
    const summary = this.#page.getByRole('table');
    await expect(summary).toContainText('What will happen');
    return summary;
  }

  /** Starts the task from the last page. */
  async submit() {
    await this.press('Submit');
    await this.#page.waitForURL('**/create/tasks/*');
  }

  /** Waits for the task to end well. */
  async untilDone() {
    const done = this.#page.getByRole('button', { name: 'Run', exact: true });
    // Other tests' notifications pop up as alerts too.
    const failure = this.#page.getByRole('alert').filter({ hasText: /Error/ });
    await expect(done.or(failure)).toBeVisible();
    expect(await failure.allInnerTexts()).toEqual([]);
  }
}
