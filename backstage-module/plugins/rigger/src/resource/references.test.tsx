import { screen, waitFor } from '@testing-library/react';
import { aResource, aRun } from '@rigger/testing';
import { press, show } from '../__testUtils__/show';
import { PlanView } from '../run/PlanView';
import { inherited } from '../service/promotion';
import { RevisionDialog } from './dialogs/RevisionDialog';
import { ReferenceNotice } from './ReferenceNotice';

const handlers = { onChange: () => {}, onSubmitted: () => {}, onClose: () => {} };
const references = { subnet: 'net.id' };

it('shows a broken reference, and ends it with the value kept', async () => {
  const inputs = { subnet: 'subnet-1' };
  const resource = aResource({ inputs, references, broken_references: ['subnet'] });
  const ask = 'POST /v1/requests';
  const page = await show(<ReferenceNotice resource={resource} {...handlers} />, {
    routes: { [ask]: () => ({ resource, run: aRun() }) },
  });
  await screen.findByText('The reference to net.id is broken.');
  await press('End it and keep the value');
  await waitFor(() =>
    expect(page.callsTo(ask).map(call => call.body)).toEqual([
      { action: 'apply', name: 'web-1', preview: true, inputs, references: { subnet: '' } },
    ]),
  );
});

it('says in a plan who uses an output that goes', async () => {
  const message = 'This takes away the output id, which is in use by web-1.';
  const warnings = [{ code: 'broken_reference', message }];
  await show(<PlanView plan={{ add: 0, change: 0, destroy: 0, digest: 'd', warnings }} />);
  expect(await screen.findByText(message)).toBeTruthy();
});

it('says that secrets do not go back with a revision', async () => {
  const resource = aResource({ sensitive_inputs: ['password'] });
  await show(<RevisionDialog resource={resource} {...handlers} />, {
    routes: { 'GET /v1/resources/res-1/revisions': () => ({ items: [] }) },
  });
  expect(await screen.findByText(/Secrets do not go back: Password/)).toBeTruthy();
});

it("starts a promotion from the source's value, unless the sibling keeps its own reference", () => {
  const source = aResource({ inputs: { subnet: 'typed' } });
  const followed = aResource({ inputs: { subnet: 'referred' }, references });
  const follows = { source, target: followed, promotion: { environment: 'prod' } };
  expect(inherited(follows, []).inputs).toEqual({ subnet: 'typed' });

  const target = { ...followed, overrides: ['subnet'] };
  const own = { source, target, promotion: { environment: 'prod', references } };
  expect(inherited(own, ['subnet'])).toMatchObject({ inputs: { subnet: 'referred' }, references });
  expect(inherited(own, [])).toEqual({ inputs: { subnet: 'typed' }, references: {} });
});
