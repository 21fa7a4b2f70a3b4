import { expect, type Page } from '@playwright/test';
import { Backstage } from './Backstage';
import type { Sandbox, User } from './Sandbox';

/** Drives the portal as its guest, a member of team-a. */
export class Portal {
  readonly page: Page;
  readonly #sandbox: Sandbox;

  constructor(page: Page, sandbox: Sandbox) {
    this.page = page;
    this.#sandbox = sandbox;
  }

  get card() {
    return this.region('Rigger');
  }

  get dialog() {
    return this.page.locator('.bui-Dialog').getByRole('dialog');
  }

  get state() {
    return this.page.getByRole('status', { name: 'State', exact: true });
  }

  get runStatus() {
    return this.page.getByRole('status', { name: 'Run status' });
  }

  region(name: string) {
    return this.page.getByRole('region', { name, exact: true });
  }

  /** A node in the graph of a stack's members. */
  member(key: string) {
    return this.page.getByRole('list', { name: 'Members' }).getByLabel(key, { exact: true });
  }

  button(name: string) {
    return this.page.getByRole('button', { name, exact: true });
  }

  /** Picks an action from the card's menu. */
  async more(name: string) {
    await this.card.getByRole('button', { name: 'More' }).click();
    await this.page.getByRole('menuitem', { name, exact: true }).click();
  }

  async choose(label: string, option: string | RegExp) {
    await this.page.getByRole('button', { name: label }).click();
    await this.page.getByRole('option', { name: option }).click();
  }

  /** Previews what a dialog holds, and applies the plan. */
  async apply() {
    await this.button('Preview').click();
    await this.button('Apply').click();
    await expect(this.dialog).toBeHidden();
  }

  async openEntity(name: string, { tab = '', app = '' } = {}) {
    const backstage = new Backstage(this.page.request);
    await expect
      .poll(async () => (await backstage.entity(name))?.metadata.labels)
      .toHaveProperty(['rigger/status']);
    await this.page.goto(`${app}/catalog/default/resource/${name}${tab}`);
  }

  /** Signs in as someone else, and opens a page. */
  async signIn(user: User, path: string) {
    const teams: Record<string, string> = { 'team-a': 'guest', 'team-b': 'team-b-member' };
    const provider = teams[user] ?? user;
    await this.page.goto('/.backstage/health/v1/readiness');
    await this.page.evaluate(
      choice => localStorage.setItem('@backstage/core:SignInPage:provider', choice),
      provider,
    );
    await this.page.goto(path);
  }

  /**
   * Sends the calls of the page that is open straight to Rigger, with another's token.
   * Logs, which anyone may read, still pass through the portal.
   */
  async actAs(user: User) {
    const { api_url, tokens } = this.#sandbox.info;
    await this.page.route(/\/api\/rigger\/v1\/(?!runs\/[^/]+\/logs)/, route =>
      route.continue({
        url: route
          .request()
          .url()
          .replace(/^.*\/api\/rigger/, api_url),
        headers: { ...route.request().headers(), authorization: `Bearer ${tokens[user]}` },
      }),
    );
  }
}
