import { Alert, Text } from '@backstage/ui';
import type { Forecast, Member } from '@rigger/backstage-plugin-common';
import { useQuery } from '../data/useQuery';
import { Advice } from '../parts/Advice';
import { Section } from '../parts/Section';
import { listed } from '../text/names';
import { layersOf } from './layout';
import { isAbsent } from './Members';

/** Names the members that take snapshots, since those outlast a destroy. */
function Remains({ members }: { members: Member[] }) {
  const names = members.map(({ name }) => name);
  const { value: answers } = useQuery(
    rigger => Promise.allSettled(names.map(name => rigger.listSnapshots(name))),
    [names],
  );
  const taking = names.filter((_, index) => {
    const answer = answers?.[index];
    return answer?.status === 'fulfilled' && answer.value.restore;
  });
  if (taking.length === 0) return null;
  return (
    <Section title="What stays">
      <Text as="p">
        The last snapshot of {listed(taking)}, unless the inputs turn that off, and any that were
        taken by hand. The cloud bills them until they are deleted.
      </Text>
    </Section>
  );
}

/** All that the destroy of a stack removes, in its order, what stays, and what stands in its way. */
export function Teardown({ forecast }: { forecast: Forecast }) {
  const members = (forecast.current?.members ?? []).filter(member => !isAbsent(member));
  const ordered = members.map(member => ({
    ...member,
    id: member.member,
    after: member.after ?? [],
  }));
  const going = layersOf(ordered).reverse().flat();
  return (
    <>
      {forecast.problems.map(({ message, hint }) => (
        <Alert
          key={message}
          icon
          status="danger"
          title={<Advice text={message} />}
          description={hint}
        />
      ))}
      {going.length > 0 && (
        <Section title="What goes" lead="With their data, and each before those that it uses.">
          <ul style={{ margin: 0, paddingLeft: 20, listStyle: 'disc' }}>
            {going.map(({ name, blueprint }) => (
              <li key={name}>
                <Text weight="bold">{name}</Text> <Text color="secondary">{blueprint}</Text>
              </li>
            ))}
          </ul>
        </Section>
      )}
      {forecast.problems.length === 0 && (
        <Section title="What happens">
          {forecast.summary.map(line => (
            <Text key={line} as="p">
              {line}
            </Text>
          ))}
        </Section>
      )}
      <Remains members={members} />
    </>
  );
}
