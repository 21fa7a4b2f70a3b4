import { useState, type ComponentType } from 'react';
import { Button, Menu, MenuItem, MenuTrigger } from '@backstage/ui';
import { RiArrowDownSLine } from '@remixicon/react';
import { useCommand, type Command } from '../data/useCommand';
import { ActionButton, ButtonRow } from '../parts/ButtonRow';
import { ErrorAlert } from '../parts/ErrorAlert';
import { ExpiryDialog } from './dialogs/ExpiryDialog';
import { ForgetDialog } from './dialogs/ForgetDialog';
import { IgnoredDialog } from './dialogs/IgnoredDialog';
import { InputsDialog } from './dialogs/InputsDialog';
import { ResizeDialog } from './dialogs/ResizeDialog';
import { DestroyDialog, ReleaseDialog } from './dialogs/RetireDialog';
import { RevisionDialog } from './dialogs/RevisionDialog';
import { ScheduleDialog } from './dialogs/ScheduleDialog';
import { ServiceDialog } from './dialogs/ServiceDialog';
import { ShareDialog } from './dialogs/ShareDialog';
import { StopDialog } from './dialogs/StopDialog';
import { TransferDialog } from './dialogs/TransferDialog';
import { UpgradeDialog } from './dialogs/UpgradeDialog';
import { preview, request, type DialogProps, type ResourceProps } from './props';

/** An action either opens a dialog or sends a command at once. */
interface Action {
  label: string;
  /** The key in `denied` that governs it. */
  needs: string;
  Dialog?: ComponentType<DialogProps>;
  command?: Command;
}

/** What "apply it" in Rigger's advice means on a page: the same inputs once more. */
function applyAgain(props: ResourceProps): Action {
  return { label: 'Apply again', needs: 'apply', command: preview(props, {}) };
}

function buttonsFor(props: ResourceProps): Action[] {
  const { abilities = [], power: found } = props.resource;
  const power: Action =
    found === 'stopped'
      ? { label: 'Start', needs: 'start', command: request(props, { action: 'start' }) }
      : { label: 'Stop', needs: 'stop', Dialog: StopDialog };
  const byAbility: Record<string, Action[]> = {
    resize: [{ label: 'Resize', needs: 'apply', Dialog: ResizeDialog }],
    power: [power, { label: 'Schedule', needs: 'settings', Dialog: ScheduleDialog }],
  };
  return [
    ...Object.entries(byAbility).flatMap(([name, offered]) =>
      abilities.includes(name) ? offered : [],
    ),
    ...(props.resource.status === 'failed' ? [applyAgain(props)] : []),
    { label: 'Edit inputs', needs: 'apply', Dialog: InputsDialog },
    { label: 'Check for drift', needs: 'check', command: request(props, { action: 'check' }) },
  ];
}

function menuFor(props: ResourceProps): Action[] {
  const {
    id,
    protected: isProtected,
    auto_revert,
    auto_follow,
    depends_on,
    ignore,
  } = props.resource;
  const watch: Action = { label: 'Stop ignoring drift', needs: 'apply', Dialog: IgnoredDialog };
  const follow: Action = {
    label: auto_follow ? 'Stop following references' : 'Follow references automatically',
    needs: 'settings',
    command: rigger =>
      rigger.updateSettings(id, { auto_follow: !auto_follow }).then(props.onChange),
  };
  return [
    { label: 'Set expiry', needs: 'settings', Dialog: ExpiryDialog },
    ...(props.resource.status === 'failed' ? [] : [applyAgain(props)]),
    { label: 'Go back to a revision', needs: 'apply', Dialog: RevisionDialog },
    { label: 'Upgrade', needs: 'apply', Dialog: UpgradeDialog },
    { label: 'Connect to a service', needs: 'apply', Dialog: ServiceDialog },
    { label: 'Share', needs: 'apply', Dialog: ShareDialog },
    { label: 'Transfer', needs: 'apply', Dialog: TransferDialog },
    {
      label: isProtected ? 'Lift protection' : 'Protect',
      needs: 'apply',
      command: preview(props, { protected: !isProtected }),
    },
    {
      label: auto_revert ? 'Stop reverting drift' : 'Revert drift automatically',
      needs: 'settings',
      command: rigger =>
        rigger.updateSettings(id, { auto_revert: !auto_revert }).then(props.onChange),
    },
    ...(depends_on?.length ? [follow] : []),
    ...(ignore?.length ? [watch] : []),
    { label: 'Forget an object', needs: 'apply', Dialog: ForgetDialog },
    { label: 'Release', needs: 'release', Dialog: ReleaseDialog },
  ];
}

const destroy: Action = { label: 'Destroy', needs: 'destroy', Dialog: DestroyDialog };

/** Everything that can be done to a resource. What Rigger would refuse is disabled. */
export function Actions(props: ResourceProps) {
  const [open, setOpen] = useState<Action>();
  const { busy, error, send } = useCommand();
  const buttons = buttonsFor(props);
  const menu = menuFor(props);
  const reasonAgainst = ({ needs }: Action) => props.resource.denied?.[needs];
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
