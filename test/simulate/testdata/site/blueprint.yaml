name: site
inputs:
  instance_type: {default: t3.nano}
  spare: {default: false}
members:
  base:
    blueprint: aws-ec2
    inputs: {instance_type: t3.small}
  app:
    blueprint: aws-ec2
    inputs: {instance_type: "${inputs.instance_type}"}
    references: {security_group_ids: base.security_group_id}
  spare:
    blueprint: aws-ec2
    when: ${inputs.spare}
    inputs: {instance_type: t3.nano}
outputs:
  security_group_id: app.security_group_id
