import { Alert, Text } from '@backstage/ui';
import type { Forecast } from '@rigger/backstage-plugin-common';
import { Advice } from '../parts/Advice';
import { Section } from '../parts/Section';
import { layersOf } from './layout';
import { isAbsent } from './Members';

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
        <Section title="What happens, and what stays">
          {forecast.summary.map(line => (
            <Text key={line} as="p">
              {line}
            </Text>
          ))}
        </Section>
      )}
    </>
  );
}
