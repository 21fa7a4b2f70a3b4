import { Alert, ButtonLink, Link } from '@backstage/ui';
import type { Member, Resource } from '@rigger/backstage-plugin-common';
import { Advice } from '../parts/Advice';
import { useRunHref } from '../routes';
import { listed } from '../text/names';
import { isAbsent } from './Members';

/** Whether a stack's last run has left it between what it was and what was asked for. */
export function isHalfDone({ members, status, active_run_id }: Resource): boolean {
  return !!members && status === 'failed' && !active_run_id;
}

const keysOf = (members: Member[]) => listed(members.map(({ member }) => member));

/** Says which members exist, which failed and why, and which do not exist. */
export function HalfDone({ resource }: { resource: Resource }) {
  const runHref = useRunHref();
  const members = resource.members ?? [];
  const failed = members.filter(({ status, error }) => status === 'failed' || error);
  const absent = members.filter(isAbsent);
  const sound = members.filter(member => member.status !== 'failed' && !isAbsent(member));
  const runId = resource.error?.run_id ?? resource.last_run_id;

  const description = (
    <>
      {failed.map(({ member, status, error }) => (
        <div key={member}>
          <strong>{member} failed</strong>
          {status === 'failed' && ', and may exist in part'}. <Advice text={error?.message} />{' '}
          <Advice text={error?.hint} />{' '}
          {error?.run_id && (
            <Link href={runHref(error.run_id)} style={{ font: 'inherit', color: 'inherit' }}>
              Log of {member}
            </Link>
          )}
        </div>
      ))}
      {failed.length === 0 && <div>{resource.error?.message}</div>}
      {sound.length > 0 && <div>In place: {keysOf(sound)}.</div>}
      {absent.length > 0 && <div>Not there: {keysOf(absent)}.</div>}
      <div>Retry goes on from here. Destroy removes all that exists.</div>
    </>
  );
  const link = runId && (
    <ButtonLink size="small" variant="secondary" href={runHref(runId)}>
      View run
    </ButtonLink>
  );
  return (
    <Alert
      icon
      status="danger"
      title={`${resource.name} is half done.`}
      description={description}
      customActions={link}
    />
  );
}
