import type { Request, Resource, RiggerClient, Submission } from '@rigger/backstage-plugin-common';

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
