import { useState } from 'react';
import { parseJson, type Forecast, type Request } from '@rigger/backstage-plugin-common';
import { useDebounced } from '../data/useDebounced';
import { useQuery } from '../data/useQuery';
import { Section } from '../parts/Section';
import { monthly } from '../text/money';
import { ForeseenMembers } from './Members';

/** The members that a request on a stack would lead to, and their whole cost, as it is typed. */
export function StackForecast({ request }: { request: Request }) {
  const typed = JSON.stringify(request);
  const asked = useDebounced(typed);
  const { value, error } = useQuery(rigger => rigger.forecast(parseJson<Request>(asked)), [asked]);
  // Remembered, so that the dialog does not jump at each key.
  const [latest, setLatest] = useState<Forecast>();
  if (value && value !== latest) setLatest(value);
  // Whatever is wrong is said at its field, once the request is sent.
  if (error || !latest?.members?.length) return null;
  const cost = value && asked === typed ? monthly(value.cost_after) : 'being worked out';
  return (
    <Section title="Members" lead={`Whole cost: ${cost}`}>
      <ForeseenMembers members={latest.members} />
    </Section>
  );
}
