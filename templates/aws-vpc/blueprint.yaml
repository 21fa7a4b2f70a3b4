name: aws-vpc
title: VPC
description: A network with a public and a private subnet in each of several zones.
type: network
lowercase: [cidr, nat]
attributes:
  aws_vpc.this.tags: tags

inputs:
  cidr: {title: Address range}
  zone_count: {title: Zones}
  nat: {title: NAT gateways, choices: [none, single, per_zone]}
  tags: {}

replaces: [cidr]
replaces_if:
  zone_count: var.zone_count < old.zone_count
