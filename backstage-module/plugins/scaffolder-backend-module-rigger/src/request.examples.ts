import type { TemplateExample } from '@backstage/plugin-scaffolder-node';

export const examples: TemplateExample[] = [
  {
    description: 'Create an instance that is destroyed after three days.',
    example: `steps:
  - id: request
    action: rigger:request
    input:
      action: apply
      name: web-1
      region: us-east-1
      owner: group:default/team-a
      inputs:
        instance_type: t3.micro
      tags: [web]
      ttl: 72h
`,
  },
  {
    description: 'Destroy a resource.',
    example: `steps:
  - id: request
    action: rigger:request
    input:
      action: destroy
      name: web-1
`,
  },
];
