import { expect, test } from './support/test';

test('a visitor signs in as either team or as an administrator', async ({ browser, baseURL }) => {
  // The usual page is signed in already.
  const page = await browser.newPage({ baseURL });
  await page.goto('/rigger');
  for (const [button, caller] of [
    ['Sign in as administrator', { admin: true, groups: ['group:default/platform'] }],
    ['Sign in to team-b', { admin: false, groups: ['group:default/team-b'] }],
    ['Enter', { admin: false, groups: ['group:default/team-a'] }],
  ] as const) {
    const me = page.waitForResponse('**/api/rigger/v1/me');
    await page.getByRole('button', { name: button }).click();
    expect(await (await me).json()).toMatchObject(caller);
    await page.getByRole('button', { name: 'Switch user' }).click();
  }
  await expect(page.getByText('Choose whom to be')).toBeVisible();
  await page.close();
});
