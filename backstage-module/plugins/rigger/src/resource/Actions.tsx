import { useState, type ComponentType } from 'react';
import { Button, Menu, MenuItem, MenuTrigger } from '@backstage/ui';
import { RiArrowDownSLine } from '@remixicon/react';
import type { Operation } from '@rigger/backstage-plugin-common';
import { useBlueprint } from '../data/useBlueprint';
import { useCommand, type Command } from '../data/useCommand';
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
  /** True if protection rules it out. */
  replaces?: boolean;
  Dialog?: ComponentType<DialogProps>;
  command?: Command;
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
  const start = request(props, { action: 'start' });
  // What "apply it" in Rigger's advice means on a page: the same inputs once more.
  const applyAgain = { label: 'Apply again', needs: 'apply', command: preview(props, {}) };

  const buttons: Action[] = [
    { label: 'Resize', needs: 'apply', shown: abilities.includes('resize'), Dialog: ResizeDialog },
    { label: 'Start', needs: 'start', shown: powered && stopped, command: start },
    { label: 'Stop', needs: 'stop', shown: powered && !stopped, Dialog: StopDialog },
    { label: 'Schedule', needs: 'settings', shown: powered, Dialog: ScheduleDialog },
    { ...applyAgain, shown: failed },
    { label: 'Edit inputs', needs: 'apply', Dialog: InputsDialog },
    { label: 'Check for drift', needs: 'check', command: request(props, { action: 'check' }) },
    ...operations.map(({ name, title, replace, despite_protection }) => ({
      label: title,
      needs: 'apply',
      replaces: !!replace && !despite_protection,
      command: preview(props, { operation: name }),
    })),
  ];
  const menu: Action[] = [
    { label: 'Set expiry', needs: 'settings', Dialog: ExpiryDialog },
    { ...applyAgain, shown: !failed },
    { label: 'Go back to a revision', needs: 'apply', Dialog: RevisionDialog },
    { label: 'Upgrade', needs: 'apply', Dialog: UpgradeDialog },
    {
      label: 'Take back the upgrade',
      needs: 'apply',
      shown: !!resource.previous,
      Dialog: RollbackDialog,
    },
    { label: 'Connect to a service', needs: 'apply', Dialog: ServiceDialog },
    { label: 'Share', needs: 'apply', Dialog: ShareDialog },
    { label: 'Transfer', needs: 'apply', Dialog: TransferDialog },
    {
      label: resource.protected ? 'Lift protection' : 'Protect',
      needs: 'apply',
      command: preview(props, { protected: !resource.protected }),
    },
    {
      label: auto_revert ? 'Stop reverting drift' : 'Revert drift automatically',
      needs: 'settings',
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
    { label: 'Replace an object', needs: 'apply', replaces: true, Dialog: ReplaceDialog },
    { label: 'Forget an object', needs: 'apply', Dialog: ForgetDialog },
    { label: 'Release', needs: 'release', Dialog: ReleaseDialog },
  ];
  const isShown = ({ shown = true }: Action) => shown;
  return { buttons: buttons.filter(isShown), menu: menu.filter(isShown) };
}

const destroy: Action = { label: 'Destroy', needs: 'destroy', Dialog: DestroyDialog };

/** Everything that can be done to a resource. What Rigger would refuse is disabled. */
export function Actions(props: ResourceProps) {
  const [open, setOpen] = useState<Action>();
  const { busy, error, send } = useCommand();
  const { buttons, menu } = actionsFor(props, useBlueprint(props.resource).value?.operations ?? []);
  const { denied, protected: guarded } = props.resource;
  // The reason against a destroy says that it is protected, and the row gives each reason once.
  const protection = guarded ? (denied?.destroy ?? 'It is protected.') : undefined;
  const reasonAgainst = ({ needs, replaces }: Action) =>
    denied?.[needs] ?? (replaces ? protection : undefined);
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
      <ButtonRow reasons={[...buttons, ...menu, destroy].map(reasonAgainst)}>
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
        <span style={{ marginLeft: 'auto' }}>{button(destroy)}</span>
      </ButtonRow>
      <ErrorAlert error={error} />
      {open?.Dialog && <open.Dialog {...props} onClose={() => setOpen(undefined)} />}
    </>
  );
}
