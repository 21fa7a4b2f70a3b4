apiVersion: scaffolder.backstage.io/v1beta3
kind: Template
metadata:
  name: aws-ec2
  title: EC2 instance
  description: A Linux instance with an encrypted disk, its own repository and a page in the catalog.
  tags: [rigger, aws]
spec:
  type: resource

  # Shows the Retry button. The actions make sure that a repeated step starts no second run.
  EXPERIMENTAL_recovery:
    EXPERIMENTAL_strategy: startOver

  # Optional fields have no defaults: on an existing instance, a default would overwrite its value.
  parameters:
    - title: Instance
      required: [name, action, owner, region, instanceType]
      properties:
        name:
          title: Name
          type: string
          description: Names the instance, its repository and its catalog entity.
          ui:field: RiggerName
          ui:autofocus: true
        action:
          title: Action
          type: string
          description: Apply creates the instance or changes it. Destroy terminates it and archives its repository.
          enum: [apply, destroy]
          default: apply
          ui:widget: radio
          ui:options:
            inline: true
        owner:
          title: Owner
          type: string
          description: The team that may change the instance.
          ui:field: OwnerPicker
          ui:options:
            catalogFilter:
              kind: Group
        region:
          title: Region
          type: string
          description: It cannot be changed later.
          default: us-east-1
          ui:field: RiggerRegion
        instanceType:
          title: Instance type
          type: string
          description: Another type resizes an existing instance, which restarts it.
          default: t3.micro
          examples: [t2.micro, t2.small, t2.medium, t3.micro, t3.small, t3.medium]
          ui:field: RiggerInstanceType

    - title: Details
      description: All optional. A field left empty keeps its current value.
      properties:
        description:
          title: Description
          type: string
          description: Shown in the catalog and on the repository.
        mainTag:
          title: Main tag
          type: string
          description: The first catalog tag, such as infra.
        tags:
          title: Further tags
          type: array
          items:
            type: string
          ui:options:
            orderable: false
        ttl:
          title: Lifetime
          type: string
          description: Destroy the instance after this long, such as 8h or 7d.
        repoOwner:
          title: Repository owner
          type: string
          description: The organisation that gets the repository. Rigger's own by default.
        repoName:
          title: Repository name
          type: string
          description: The instance's name by default.

    - title: Machine
      description: All optional. A field left empty keeps its current value or, on a new instance, takes its default.
      properties:
        diskSizeGb:
          title: Disk size in GiB
          type: integer
          minimum: 1
          description: 20 by default. A disk can grow, but never shrink.
        ami:
          title: Image
          type: string
          description: An AMI id. The newest Amazon Linux 2023 by default.
        subnetId:
          title: Subnet
          type: string
          description: A subnet id. One of the default VPC by default.
        instanceProfile:
          title: Instance profile
          type: string
          description: The IAM instance profile whose role the instance takes.
        keyName:
          title: Key pair
          type: string
          description: The name of an EC2 key pair for SSH.
        userData:
          title: User data
          type: string
          description: A script for the first boot. It is committed to the repository, so keep secrets out.
          ui:widget: textarea
          ui:options:
            rows: 5

  steps:
    - id: request
      name: Send the request
      action: rigger:request
      input:
        action: ${{ parameters.action }}
        name: ${{ parameters.name }}
        region: ${{ parameters.region }}
        owner: ${{ parameters.owner }}
        description: ${{ parameters.description }}
        ttl: ${{ parameters.ttl }}
        tags:
          - ${{ parameters.mainTag }}
          - ${{ parameters.tags }}
        repo:
          owner: ${{ parameters.repoOwner }}
          name: ${{ parameters.repoName }}
        blueprint: aws-ec2
        inputs:
          instance_type: ${{ parameters.instanceType }}
          disk_size_gb: ${{ parameters.diskSizeGb }}
          ami: ${{ parameters.ami }}
          subnet_id: ${{ parameters.subnetId }}
          instance_profile: ${{ parameters.instanceProfile }}
          key_name: ${{ parameters.keyName }}
          user_data: ${{ parameters.userData }}

    - id: plan
      name: Plan
      action: rigger:follow
      input:
        runId: ${{ steps.request.output.runId }}
        until: planned

    - id: apply
      name: Apply
      action: rigger:follow
      input:
        runId: ${{ steps.plan.output.runId }}
        after: ${{ steps.plan.output.lastLine }}

  output:
    links:
      - title: Run waiting for approval
        icon: warning
        if: ${{ steps.apply.output.status == 'awaiting_approval' }}
        url: ${{ steps.apply.output.runUrl }}
      - title: Pull request to merge
        if: ${{ steps.request.output.pullRequestUrl is defined }}
        url: ${{ steps.request.output.pullRequestUrl }}
      - title: Open in catalog
        icon: catalog
        if: ${{ steps.apply.output.entityRef is defined }}
        entityRef: ${{ steps.apply.output.entityRef }}
      - title: Repository
        if: ${{ steps.apply.output.repoUrl is defined }}
        url: ${{ steps.apply.output.repoUrl }}
      - title: Run
        if: ${{ steps.apply.output.status != 'awaiting_approval' }}
        url: ${{ steps.apply.output.runUrl }}
