import { useState, type ComponentType } from 'react';
import { Button, Menu, MenuItem, MenuTrigger } from '@backstage/ui';
import { RiArrowDownSLine } from '@remixicon/react';
import {
  riggerChangePermission,
  type Operation,
  type Resource,
} from '@rigger/backstage-plugin-common';
import { useBlueprint } from '../data/useBlueprint';
import { useCommand, type Command } from '../data/useCommand';
import { useDenied } from '../data/useDenied';
import { ActionButton, ButtonRow } from '../parts/ButtonRow';
import { ErrorAlert } from '../parts/ErrorAlert';
import { ExpiryDialog } from './dialogs/ExpiryDialog';
import { ForgetDialog } from './dialogs/ForgetDialog';
import { IgnoredDialog } from './dialogs/IgnoredDialog';
import { InputsDialog } from './dialogs/InputsDialog';
import { ReplaceDialog } from './dialogs/ReplaceDialog';
import { ResizeDialog } from './dialogs/ResizeDialog';
import { DestroyDialog, ReleaseDialog } from './dialogs/RetireDialog';
import { RevisionDialog } from './dialogs/RevisionDialog';
import { RollbackDialog } from './dialogs/RollbackDialog';
import { ScheduleDialog } from './dialogs/ScheduleDialog';
import { ServiceDialog } from './dialogs/ServiceDialog';
import { ShareDialog } from './dialogs/ShareDialog';
import { StopDialog } from './dialogs/StopDialog';
import { TransferDialog } from './dialogs/TransferDialog';
import { UpgradeDialog } from './dialogs/UpgradeDialog';
import { preview, request, settle, type DialogProps, type ResourceProps } from './props';

/** An action either opens a dialog or sends a command at once. */
interface Action {
  label: string;
  /** The key in `denied` that governs it. */
  needs: string;
  /** False if it makes no sense for this resource. */
  shown?: boolean;
  /** True if it changes what a member takes from its stack. `denied.edit` governs it too. */
  edits?: boolean;
  /** True if protection rules it out. */
  replaces?: boolean;
  Dialog?: ComponentType<DialogProps>;
  command?: Command;
}

/** What Rigger keeps from a member is its stack's to do, and so is left out instead of disabled. */
function isOffered({ shown = true, edits }: Action, { stack, denied }: Resource): boolean {
  return shown && !(edits && stack && denied?.edit);
}

function actionsFor(
  props: ResourceProps,
  operations: Operation[],
): Record<'buttons' | 'menu', Action[]> {
  const { resource } = props;
  const { abilities = [], auto_revert, auto_follow } = resource;
  const powered = abilities.includes('power');
  const stopped = resource.power === 'stopped';
  const failed = resource.status === 'failed';
  // A stack has no objects of its own.
  const single = !resource.members;
  const start = request(props, { action: 'start' });
  // What "apply it" in Rigger's advice means on a page: the same inputs once more.
  const applyAgain = { label: 'Apply again', needs: 'apply', command: preview(props, {}) };

  const buttons: Action[] = [
    {
      label: 'Resize',
      needs: 'apply',
      edits: true,
      shown: abilities.includes('resize'),
      Dialog: ResizeDialog,
    },
    { label: 'Start', needs: 'start', shown: powered && stopped, command: start },
    { label: 'Stop', needs: 'stop', shown: powered && !stopped, Dialog: StopDialog },
    { label: 'Schedule', needs: 'settings', shown: powered && single, Dialog: ScheduleDialog },
    { ...applyAgain, shown: failed },
    { label: 'Edit inputs', needs: 'apply', edits: true, Dialog: InputsDialog },
    { label: 'Check for drift', needs: 'check', command: request(props, { action: 'check' }) },
    ...operations.map(({ name, title, replace, despite_protection }) => ({
      label: title,
      needs: 'apply',
      replaces: !!replace && !despite_protection,
      command: preview(props, { operation: name }),
    })),
  ];
  const menu: Action[] = [
    { label: 'Set expiry', needs: 'settings', edits: true, Dialog: ExpiryDialog },
    { ...applyAgain, shown: !failed },
    { label: 'Go back to a revision', needs: 'apply', edits: true, Dialog: RevisionDialog },
    { label: 'Upgrade', needs: 'apply', edits: true, Dialog: UpgradeDialog },
    {
      label: 'Take back the upgrade',
      needs: 'apply',
      edits: true,
      shown: !!resource.previous,
      Dialog: RollbackDialog,
    },
    { label: 'Connect to a service', needs: 'apply', edits: true, Dialog: ServiceDialog },
    { label: 'Share', needs: 'apply', edits: true, Dialog: ShareDialog },
    { label: 'Transfer', needs: 'apply', edits: true, Dialog: TransferDialog },
    {
      label: resource.protected ? 'Lift protection' : 'Protect',
      needs: 'apply',
      edits: true,
      command: preview(props, { protected: !resource.protected }),
    },
    {
      label: auto_revert ? 'Stop reverting drift' : 'Revert drift automatically',
      needs: 'settings',
      shown: single,
      command: settle(props, { auto_revert: !auto_revert }),
    },
    {
      label: auto_follow ? 'Stop following references' : 'Follow references automatically',
      needs: 'settings',
      shown: !!resource.depends_on?.length,
      command: settle(props, { auto_follow: !auto_follow }),
    },
    {
      label: 'Stop ignoring drift',
      needs: 'apply',
      shown: !!resource.ignore?.length,
      Dialog: IgnoredDialog,
    },
    {
      label: 'Replace an object',
      needs: 'apply',
      shown: single,
      replaces: true,
      Dialog: ReplaceDialog,
    },
    { label: 'Forget an object', needs: 'apply', shown: single, Dialog: ForgetDialog },
    { label: 'Release', needs: 'release', edits: true, shown: single, Dialog: ReleaseDialog },
  ];
  const isShown = (action: Action) => isOffered(action, resource);
  return { buttons: buttons.filter(isShown), menu: menu.filter(isShown) };
}

const destroy: Action = { label: 'Destroy', needs: 'destroy', edits: true, Dialog: DestroyDialog };

/** Everything that can be done to a resource. What Rigger would refuse is disabled. */
export function Actions(props: ResourceProps) {
  const [open, setOpen] = useState<Action>();
  const { busy, error, send } = useCommand();
  const { buttons, menu } = actionsFor(props, useBlueprint(props.resource).value?.operations ?? []);
  if (useDenied(riggerChangePermission)) return null;
  const { denied, protected: guarded } = props.resource;
  // The reason against a destroy says that it is protected, and the row gives each reason once.
  const protection = guarded ? (denied?.destroy ?? 'It is protected.') : undefined;
  const reasonAgainst = ({ needs, replaces }: Action) =>
    denied?.[needs] ?? (replaces ? protection : undefined);
  const last = [destroy].filter(action => isOffered(action, props.resource));
  const start = (action: Action) => (action.command ? send(action.command) : setOpen(action));

  const button = (action: Action) => (
    <ActionButton
      key={action.label}
      destructive={action === destroy}
      denied={reasonAgainst(action)}
      isDisabled={busy}
      onPress={() => start(action)}
    >
      {action.label}
    </ActionButton>
  );
  return (
    <>
      <ButtonRow reasons={[...buttons, ...menu, ...last].map(reasonAgainst)}>
        {buttons.map(button)}
        <MenuTrigger>
          <Button size="small" variant="secondary" iconEnd={<RiArrowDownSLine />}>
            More
          </Button>
          <Menu>
            {menu.map(action => (
              <MenuItem
                key={action.label}
                isDisabled={!!reasonAgainst(action)}
                onAction={() => start(action)}
              >
                {action.label}
              </MenuItem>
            ))}
          </Menu>
        </MenuTrigger>
        <span style={{ marginLeft: 'auto' }}>{last.map(button)}</span>
      </ButtonRow>
      <ErrorAlert error={error} />
      {open?.Dialog && <open.Dialog {...props} onClose={() => setOpen(undefined)} />}
    </>
  );
}
