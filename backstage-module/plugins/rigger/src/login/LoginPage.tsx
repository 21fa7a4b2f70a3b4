import { useState, type FormEvent } from 'react';
import { useSearchParams } from 'react-router-dom';
import { Alert, Button, Container, Flex, Text, TextField } from '@backstage/ui';
import type { Token } from '@rigger/backstage-plugin-common';
import { useCommand } from '../data/useCommand';
import { useQuery } from '../data/useQuery';
import { ErrorAlert } from '../parts/ErrorAlert';
import { Panel } from '../parts/Panel';
import { When } from '../parts/When';
import { shortRef } from '../text/names';

function CodeForm({ challenge }: { challenge: string }) {
  const caller = useQuery(rigger => rigger.getCaller(), []).value;
  const [code, setCode] = useState('');
  const [token, setToken] = useState<Token>();
  const { busy, error, send, clear } = useCommand();

  function submit(event: FormEvent) {
    event.preventDefault();
    if (code.trim()) send(rigger => rigger.confirmLogin(challenge, code).then(setToken));
  }

  if (token) {
    return (
      <Flex direction="column" gap="4">
        <Alert icon status="success" title="The command line is signed in." />
        <Text as="p">
          It acts as {shortRef(token.user)}, and its sign-in ends <When time={token.expires_at} />.
          You can close this page.
        </Text>
      </Flex>
    );
  }
  return (
    <form onSubmit={submit} onChange={clear}>
      <Flex direction="column" gap="4">
        <Text as="p">
          Type the code that <code>rigger login</code> shows in your terminal. That terminal can
          then do in Rigger all that you can{caller && `, as ${shortRef(caller.user)}`}.
        </Text>
        <Alert
          icon
          status="warning"
          title="If somebody sent you this link or the code, close this page."
        />
        <TextField label="Code" autoComplete="off" value={code} onChange={setCode} />
        <ErrorAlert error={error} />
        <Flex justify="end">
          <Button type="submit" isDisabled={!code.trim()} isPending={busy}>
            Sign in
          </Button>
        </Flex>
      </Flex>
    </form>
  );
}

/** Where a person lets `rigger login` act as them. */
export function LoginPage() {
  const challenge = useSearchParams()[0].get('challenge') ?? '';
  return (
    <Container py="6" style={{ maxWidth: 640 }}>
      <Panel title="Sign in at the command line">
        {/^[0-9a-f]{64}$/.test(challenge) ? (
          <CodeForm key={challenge} challenge={challenge} />
        ) : (
          <Text as="p">
            This link is not whole. Run <code>rigger login</code>, and open the link that it shows.
          </Text>
        )}
      </Panel>
    </Container>
  );
}
