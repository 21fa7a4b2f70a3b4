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

  presentation:
    buttonLabels:
      # The same button creates, changes and destroys.
      createButtonText: Submit

  parameters:
    - title: Instance
      required: [name, action]
      ui:field: RiggerForm
      ui:options:
        blueprint: aws-ec2
        # Each parameter's place in the request. The step below must say the same.
        fields:
          owner: owner
          rigger_environment: environment
          region: region
          instanceType: inputs.instance_type
          description: description
          mainTag: tags.first
          tags: tags.rest
          catalog_component: component
          catalog_system: system
          vault_path: deliver.vault_path
          ttl: ttl
          repoOwner: repo.owner
          repoName: repo.name
        headings:
          rigger_inputs: Machine (optional)
          description: Details (optional)
      properties:
        # RiggerForm fills in these three. The last page shows the summary in place of the answers.
        rigger_summary:
          type: object
          ui:widget: hidden
          properties:
            outcome: {title: What will happen, type: array, items: {type: string}}
            details: {title: Details, type: array, items: {type: string}}
        rigger_loaded:
          type: object
          ui:widget: hidden
          ui:backstage: &summarised
            review: {show: false}
        rigger_draft:
          type: string
          ui:widget: hidden
          ui:backstage: *summarised
        name:
          title: Name
          type: string
          description: A new name creates an instance. An existing one loads it.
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
          ui:backstage: *summarised
        rigger_environment:
          title: Environment
          type: string
          description: It decides the account, and cannot be changed later.
          ui:field: RiggerEnvironment
          ui:backstage: *summarised
        region:
          title: Region
          type: string
          description: It cannot be changed later.
          default: us-east-1
          ui:field: RiggerRegion
          ui:backstage: *summarised
        instanceType:
          title: Instance type
          type: string
          description: Another type resizes an existing instance, which restarts it.
          default: t3.micro
          examples: [t2.micro, t2.small, t2.medium, t3.micro, t3.small, t3.medium]
          ui:field: RiggerInstanceType
          ui:backstage: *summarised
        # Here RiggerForm shows inputs in fields that follow from their types.
        rigger_inputs:
          type: string
          ui:options:
            # Only these, under these titles.
            titles:
              disk_size_gb: Disk size in GiB
              ami: Image
              subnet_id: Subnet
              instance_profile: Instance profile
              key_name: Key pair
              user_data: User data
              tags: AWS tags
          ui:backstage: *summarised
        description:
          title: Description
          type: string
          description: Shown in the catalog and on the repository.
          ui:backstage: *summarised
        mainTag:
          title: Main tag in the catalog
          type: string
          description: A word to find it by, such as infra. It does not reach AWS.
          ui:backstage: *summarised
        tags:
          title: Further tags in the catalog
          type: array
          items:
            type: string
          ui:backstage: *summarised
        catalog_component:
          title: Component
          type: string
          description: The service that uses it. Its page then lists this.
          ui:field: EntityPicker
          ui:options:
            catalogFilter:
              kind: Component
          ui:backstage: *summarised
        catalog_system:
          title: System
          type: string
          description: The system that it is part of.
          ui:field: EntityPicker
          ui:options:
            catalogFilter:
              kind: System
          ui:backstage: *summarised
        vault_path:
          title: Secret in Vault
          type: string
          description: Keep the outputs, secret ones too, at this path in the owner's folder, such as orders/database.
          ui:backstage: *summarised
        ttl:
          title: Lifetime
          type: string
          description: Destroy the instance after this long, such as 8h or 3 days.
          ui:backstage: *summarised
        repoOwner:
          title: Repository owner
          type: string
          description: The organisation that gets the repository. Rigger's own by default.
          ui:backstage: *summarised
        repoName:
          title: Repository name
          type: string
          description: The instance's name by default.
          ui:backstage: *summarised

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
        environment: ${{ parameters.rigger_environment }}
        component: ${{ parameters.catalog_component }}
        system: ${{ parameters.catalog_system }}
        deliver:
          vault_path: ${{ parameters.vault_path }}
        ttl: ${{ parameters.ttl }}
        loaded: ${{ parameters.rigger_loaded }}
        verify: true
        tags:
          - ${{ parameters.mainTag }}
          - ${{ parameters.tags }}
        repo:
          owner: ${{ parameters.repoOwner }}
          name: ${{ parameters.repoName }}
        blueprint: aws-ec2
        exact:
          - ${{ parameters.rigger_inputs }}
          - ${{ secrets.rigger_inputs }}
        inputs:
          instance_type: ${{ parameters.instanceType }}
          # For a program that runs the template. The form leaves these empty.
          disk_size_gb: ${{ parameters.diskSizeGb }}
          ami: ${{ parameters.ami }}
          subnet_id: ${{ parameters.subnetId }}
          instance_profile: ${{ parameters.instanceProfile }}
          key_name: ${{ parameters.keyName }}
          user_data: ${{ parameters.userData }}
          tags: ${{ parameters.awsTags }}

    - id: plan
      name: Plan
      action: rigger:follow
      input:
        runId: ${{ steps.request.output.runId }}
        until: planned

    - id: apply
      name: Apply
      if: ${{ steps.plan.output.status != 'awaiting_approval' and not steps.request.output.pullRequestUrl }}
      action: rigger:follow
      input:
        runId: ${{ steps.plan.output.runId }}
        after: ${{ steps.plan.output.lastLine }}

  output:
    text:
      - title: Waiting for approval
        if: ${{ steps.plan.output.waitsFor is defined or steps.apply.output.waitsFor is defined }}
        content: |
          ${{ steps.apply.output.waitsFor or steps.plan.output.waitsFor }}

          [See the plan and the decision](${{ steps.apply.output.runUrl or steps.plan.output.runUrl }})
      - title: Sent for review
        if: ${{ steps.request.output.pullRequestUrl is defined }}
        content: This task changed nothing itself. It opened [a pull request](${{ steps.request.output.pullRequestUrl }}), whose merge applies the change.
    links:
      - title: Run waiting for approval
        icon: warning
        if: ${{ steps.plan.output.waitsFor is defined or steps.apply.output.waitsFor is defined }}
        url: ${{ steps.apply.output.runUrl or steps.plan.output.runUrl }}
      - title: Pull request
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
        if: ${{ not (steps.plan.output.waitsFor or steps.apply.output.waitsFor) }}
        url: ${{ steps.apply.output.runUrl or steps.plan.output.runUrl }}
