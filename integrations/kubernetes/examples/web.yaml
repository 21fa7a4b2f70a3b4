apiVersion: rigger.rigger.github.io/v1alpha1
kind: CloudResource
metadata:
  name: web
  namespace: shop
spec:
  blueprint: aws-ec2
  region: eu-west-1
  inputs:
    instance_type: t3.micro
