import { Link } from '@backstage/ui';
import { useRunHref } from '../routes';

const RUN_ID = /(?<=\b[Rr]un )([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})/;

export const namesRun = (text: string) => RUN_ID.test(text);

function RunLink({ id }: { id: string }) {
  const runHref = useRunHref();
  return (
    <Link href={runHref(id)} style={{ font: 'inherit', color: 'inherit' }}>
      {id.slice(0, 8)}
    </Link>
  );
}

/** Rigger's own words, with a link wherever they name a run. */
export function Advice({ text = '' }: { text?: string }) {
  // What a split captures stands at the odd places.
  const parts = text.split(RUN_ID);
  return <>{parts.map((part, at) => (at % 2 ? <RunLink key={at} id={part} /> : part))}</>;
}
