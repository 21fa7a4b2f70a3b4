import { Notice } from './Notice';
import { arrange, type ResourceProps } from './props';

/** Says, before anyone edits it by hand, that a tool declares the resource. */
export function ManagedNotice(props: ResourceProps) {
  const { managed_by: tool, denied } = props.resource;
  if (!tool) return null;
  return (
    <Notice
      status="info"
      title={`Managed by ${tool}`}
      description="Make changes there. It may undo one that is made here, or create the resource again."
      label="Manage here instead"
      denied={denied?.settings}
      command={arrange(props, { managed_by: '' })}
    />
  );
}
