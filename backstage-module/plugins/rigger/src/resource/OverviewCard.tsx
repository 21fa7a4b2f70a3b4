import { useState } from 'react';
import { Link, Text } from '@backstage/ui';
import { isRetired, type Submission } from '@rigger/backstage-plugin-common';
import { useResource } from '../data/useResource';
import { ForEntity } from '../parts/ForEntity';
import { Loaded } from '../parts/Loaded';
import { Panel } from '../parts/Panel';
import { Section } from '../parts/Section';
import { StatusLabel } from '../parts/StatusLabel';
import { useRunHref } from '../routes';
import { HalfDone, isHalfDone } from '../stack/HalfDone';
import { MemberNotice } from '../stack/MemberNotice';
import { Members } from '../stack/Members';
import { WaysOut } from '../stack/WaysOut';
import { fateOf, stateOf } from '../text/names';
import { Actions } from './Actions';
import { CheckNotice } from './CheckNotice';
import { PreviewDialog } from './dialogs/PreviewDialog';
import { DriftNotice } from './DriftNotice';
import { Facts } from './Facts';
import { ManagedNotice } from './ManagedNotice';
import { ReferenceNotice } from './ReferenceNotice';
import { RepositoryNotice } from './RepositoryNotice';
import { RetryRow } from './RetryRow';
import { RunNotice } from './RunNotice';
import { Snapshots } from './Snapshots';
import { UsedBy } from './UsedBy';

/** How a resource stands, and what can be done to it. */
export function ResourceCard({ id }: { id: string }) {
  const query = useResource(id);
  const runHref = useRunHref();
  const [preview, setPreview] = useState<Submission>();
  const [checkId, setCheckId] = useState<string>();
  const { value, reload: onChange } = query;

  function onSubmitted(submission: Submission) {
    if (submission.run.options.preview || submission.pull_request_url) setPreview(submission);
    setCheckId(submission.run.action === 'check' ? submission.run.id : undefined);
    onChange();
  }
  function closePreview() {
    setPreview(undefined);
    onChange();
  }

  const state = value && (
    <div role="status" aria-label="State">
      <StatusLabel status={stateOf(value)} />
    </div>
  );
  return (
    <Panel title="Rigger" aside={state}>
      <Loaded query={query}>
        {resource => {
          const props = { resource, onChange, onSubmitted };
          if (isRetired(resource)) {
            return (
              <>
                <Text as="p">
                  This resource was {fateOf(resource)}, and is leaving the catalog.{' '}
                  {resource.last_run_id && (
                    <Link href={runHref(resource.last_run_id)}>Its history remains.</Link>
                  )}
                </Text>
                <Snapshots resource={resource} />
              </>
            );
          }
          return (
            <>
              <MemberNotice resource={resource} />
              {isHalfDone(resource) ? (
                <>
                  <HalfDone resource={resource} />
                  <WaysOut {...props} />
                </>
              ) : (
                <>
                  <RunNotice resource={resource} />
                  <RetryRow {...props} />
                </>
              )}
              {checkId && <CheckNotice key={checkId} runId={checkId} onFinished={onChange} />}
              <DriftNotice {...props} />
              <ManagedNotice {...props} />
              <ReferenceNotice {...props} />
              <RepositoryNotice {...props} />
              {!!resource.members?.length && (
                <Section title="Members">
                  <Members stack={resource} />
                </Section>
              )}
              <Facts {...props} />
              <UsedBy {...props} />
              <Actions {...props} />
              <Snapshots resource={resource} />
            </>
          );
        }}
      </Loaded>
      {preview && <PreviewDialog submission={preview} onClose={closePreview} />}
    </Panel>
  );
}

/** The card on an entity's Overview. */
export function OverviewCard() {
  return <ForEntity>{id => <ResourceCard id={id} />}</ForEntity>;
}
