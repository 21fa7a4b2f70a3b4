name: network
title: Network
description: A VPC with subnets, and a bucket for each.
type: network
