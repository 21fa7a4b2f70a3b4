import {
  RiggerError,
  type Request,
  type Resource,
  type RiggerClient,
  type Settings,
  type Submission,
} from '@rigger/backstage-plugin-common';

/** What each part of the Overview card is given. */
export interface ResourceProps {
  resource: Resource;
  /** Reports a change that started no run. */
  onChange: () => void;
  /** Reports an accepted request. */
  onSubmitted: (submission: Submission) => void;
}

export interface DialogProps extends ResourceProps {
  onClose: () => void;
}

/** The command that sends a request about the card's resource. */
export function request({ resource, onSubmitted }: ResourceProps, fields: Omit<Request, 'name'>) {
  return (rigger: RiggerClient) =>
    rigger.submit({ ...fields, name: resource.name }).then(onSubmitted);
}

/** Any apply also undoes drift, so the card never sends one without showing its plan first. */
export function preview(props: ResourceProps, fields: Omit<Request, 'name' | 'action'>) {
  return request(props, { ...fields, action: 'apply', preview: true });
}

/** What a dialog that shows the card's own, refreshed resource needs to preview a change to just that. */
export function previewAsShown(props: ResourceProps, fields: Omit<Request, 'name' | 'action'>) {
  return {
    onSubmit: preview(props, { ...fields, if_revision: props.resource.revision }),
    onOutdated: async () => props.onChange(),
  };
}

/** The command that changes settings, which starts no run. */
export function settle({ resource, onChange }: ResourceProps, settings: Settings) {
  return (rigger: RiggerClient) => rigger.updateSettings(resource.id, settings).then(onChange);
}

/** Whether a rule holds some settings, so that only an apply can carry them to a review. */
export function needsReview(error: unknown): error is RiggerError {
  return error instanceof RiggerError && error.problem.code === 'review_required';
}

/**
 * The command that changes the expiry or the schedule, and says whether that is done. If a rule
 * holds the change, it previews an apply of it instead.
 */
export function arrange(props: ResourceProps, settings: Settings) {
  return async (rigger: RiggerClient): Promise<boolean> => {
    try {
      await settle(props, settings)(rigger);
      return true;
    } catch (error) {
      if (!needsReview(error)) throw error;
    }
    const { ttl, extend, schedule } = settings;
    const left = Date.parse(props.resource.expires_at ?? '') - Date.now();
    const extended = extend && `${Math.max(Math.round(left / 60_000), 0)}m ${extend}`;
    await preview(props, { ttl: ttl ?? extended, schedule })(rigger);
    return false;
  };
}
