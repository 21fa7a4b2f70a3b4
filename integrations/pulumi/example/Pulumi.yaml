name: shop
runtime: yaml
config:
  instanceType:
    default: t3.micro
resources:
  web:
    type: rigger:Resource
    properties:
      name: shop-web
      blueprint: aws-ec2
      region: eu-west-1
      owner: team-a
      inputs:
        instance_type: ${instanceType}
outputs:
  web: ${web.outputs}
