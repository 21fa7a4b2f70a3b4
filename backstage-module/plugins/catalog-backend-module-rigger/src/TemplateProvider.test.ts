import { RiggerClient } from '@rigger/backstage-plugin-common';
import { hangUp, inTurn, problem, serve } from '@rigger/testing';
import { TemplateProvider } from './TemplateProvider';

it('follows what is published, and removes nothing because Rigger did not say', async () => {
  const entity = { kind: 'Template', metadata: { name: 'network' } };
  const { url } = await serve({
    'GET /v1/templates': inTurn(
      () => ({ items: [{ entity }] }),
      hangUp,
      problem(404, 'not_found', 'There is no such route.'),
      () => ({ items: [] }),
    ),
  });
  const provider = new TemplateProvider(new RiggerClient({ baseUrl: url }), url);
  const applyMutation = jest.fn();
  await provider.connect({ applyMutation, refresh: jest.fn() });

  await provider.refresh();
  await expect(provider.refresh()).rejects.toThrow();
  await provider.refresh();
  await provider.refresh();

  const [first, last, ...more] = applyMutation.mock.calls.map(([{ entities }]) => entities);
  expect(first).toMatchObject([{ entity, locationKey: 'rigger-templates' }]);
  expect([last, more]).toEqual([[], []]);
});
