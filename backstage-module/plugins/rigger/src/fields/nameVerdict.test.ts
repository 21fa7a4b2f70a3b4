import { nameVerdict } from './nameVerdict';

const teamA = 'group:default/team-a';
const teamB = 'group:default/team-b';
const caller = { user: 'user:default/guest', groups: [teamA], admin: false, via: 'rigger' };
const free = { name: 'web', valid: true, available: true };
const takenBy = (owner: string) => ({ ...free, available: false, owner, suggestion: 'web-2' });

it.each([
  [free, {}, true, 'web is available.'],
  [free, { action: 'destroy' }, false, 'No resource is named web, so there is nothing to destroy.'],
  [takenBy(teamA), { owner: 'team-a' }, true, 'web exists. It will be updated.'],
  [
    takenBy(teamA),
    { owner: teamB },
    true,
    'web exists. It will be updated and transferred to team-b.',
  ],
  [takenBy(teamA), { action: 'destroy' }, true, 'web will be destroyed.'],
  [takenBy(teamB), { owner: teamB }, false, 'web belongs to team-b. Try web-2.'],
  [
    { ...free, valid: false, reason: 'No spaces.', suggestion: 'a-b' },
    {},
    false,
    'No spaces. Try a-b.',
  ],
])('judges %j for %j', (check, form, ok, message) => {
  expect(nameVerdict(check, caller, form)).toEqual({ ok, message });
});

it('refuses what Rigger denies the caller now', () => {
  const holder = { denied: { destroy: 'web is protected.' } };
  const verdict = (action: string) => nameVerdict(takenBy(teamA), caller, { action }, holder);

  expect(verdict('destroy')).toEqual({ ok: false, message: 'web is protected.' });
  expect(verdict('apply').ok).toBe(true);
});

it('warns when the form would resize an existing instance', () => {
  const message = (instanceType: string) =>
    nameVerdict(takenBy(teamA), caller, { instanceType }, { instance_type: 'm5.large' }).message;

  expect(message('t3.micro')).toContain(
    'restart as a t3.micro, unless you choose its present type, m5.large',
  );
  expect(message('m5.large')).toBe('web exists. It will be updated.');
});
