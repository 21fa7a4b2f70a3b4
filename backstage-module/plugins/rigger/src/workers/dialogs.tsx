import { useState } from 'react';
import useCopyToClipboard from 'react-use/esm/useCopyToClipboard';
import {
  Button,
  Checkbox,
  CheckboxGroup,
  Dialog,
  DialogBody,
  DialogFooter,
  DialogHeader,
  Flex,
  Text,
  TextField,
} from '@backstage/ui';
import type { IssuedPoolToken, Pool } from '@rigger/backstage-plugin-common';
import { TextAt } from '../parts/AtField';
import { FormDialog } from '../parts/FormDialog';
import { useLegible } from '../parts/useLegible';
import { When } from '../parts/When';
import { count } from '../text/names';
import { exactTime } from '../text/time';

interface IssuingProps {
  onIssued: (token: IssuedPoolToken) => void;
  onClose: () => void;
}

export function CreateDialog({
  accounts,
  onIssued,
  onClose,
}: IssuingProps & { accounts: string[] }) {
  const [name, setName] = useState('');
  const [chosen, setChosen] = useState<string[]>([]);
  return (
    <FormDialog
      title="Create a pool"
      submitLabel="Create"
      ready={name.trim() !== '' && chosen.length > 0}
      onSubmit={rigger => rigger.createPool(name, chosen).then(onIssued)}
      onClose={onClose}
    >
      <TextAt name="name" label="Name" autoComplete="off" value={name} onChange={setName} />
      <CheckboxGroup label="Accounts whose work it does" value={chosen} onChange={setChosen}>
        {accounts.map(account => (
          <Checkbox key={account} value={account}>
            {account}
          </Checkbox>
        ))}
      </CheckboxGroup>
    </FormDialog>
  );
}

export function RotateDialog({ pool, onIssued, onClose }: IssuingProps & { pool: Pool }) {
  const [grace, setGrace] = useState('24 hours');
  return (
    <FormDialog
      title={`New token for ${pool.name}`}
      submitLabel="Issue"
      onSubmit={rigger => rigger.rotatePool(pool.name, grace).then(onIssued)}
      onClose={onClose}
    >
      <TextAt
        name="grace"
        label="Older tokens go on for"
        description="Give every worker the new token within this time, and no run is lost."
        value={grace}
        onChange={setGrace}
      />
    </FormDialog>
  );
}

export function RevokeDialog({ pool, onClose }: { pool: Pool; onClose: () => void }) {
  const [chosen, setChosen] = useState<string[]>([]);
  const users = (id: string) => pool.workers.filter(w => w.present && w.token_id === id).length;
  return (
    <FormDialog
      title={`Revoke tokens of ${pool.name}`}
      submitLabel="Revoke"
      destructive
      ready={chosen.length > 0}
      onSubmit={rigger => Promise.all(chosen.map(id => rigger.revokePoolToken(pool.name, id)))}
      onClose={onClose}
    >
      <Text as="p">
        A worker that uses a revoked token loses its runs at once. They wait for another worker.
      </Text>
      <CheckboxGroup label="Tokens" value={chosen} onChange={setChosen}>
        {pool.tokens.map(({ id, created_at, expires_at }) => (
          <Checkbox key={id} value={id}>
            {expires_at ? 'Old' : 'Current'} token {id.slice(0, 8)}, issued {exactTime(created_at)},
            used by {count(users(id), 'worker')}
          </Checkbox>
        ))}
      </CheckboxGroup>
    </FormDialog>
  );
}

/** Shows a token's secret, this once. Escape does not close it, since the secret would be lost. */
export function SecretDialog({ token, onClose }: { token: IssuedPoolToken; onClose: () => void }) {
  const [copied, copy] = useCopyToClipboard();
  return (
    <Dialog
      className={useLegible()}
      isOpen
      isDismissable={false}
      isKeyboardDismissDisabled
      width={520}
      onOpenChange={onClose}
    >
      <DialogHeader>The token of {token.pool}</DialogHeader>
      <DialogBody>
        <Flex direction="column" gap="4">
          <Text as="p">Give it to the pool’s workers as worker.token. It is not shown again.</Text>
          <TextField label="Token" isReadOnly autoComplete="off" value={token.secret} />
          {token.others_end_at && (
            <Text as="p">
              The older tokens end <When time={token.others_end_at} />.
            </Text>
          )}
        </Flex>
      </DialogBody>
      <DialogFooter>
        <Button variant="secondary" onPress={() => copy(token.secret)}>
          {copied.value && !copied.error ? 'Copied' : 'Copy'}
        </Button>
        <Button onPress={onClose}>Done</Button>
      </DialogFooter>
    </Dialog>
  );
}
