import type { TemplateExample } from '@backstage/plugin-scaffolder-node';

export const examples: TemplateExample[] = [
  {
    description: 'Wait for a run to finish.',
    example: `steps:
  - id: follow
    action: rigger:follow
    input:
      runId: \${{ steps.request.output.runId }}
`,
  },
  {
    description: 'Show the plan and the apply as steps of their own.',
    example: `steps:
  - id: plan
    action: rigger:follow
    input:
      runId: \${{ steps.request.output.runId }}
      until: planned
  - id: apply
    action: rigger:follow
    input:
      runId: \${{ steps.plan.output.runId }}
      after: \${{ steps.plan.output.lastLine }}
`,
  },
];
