apiVersion: v2
name: rigger
description: Self-service cloud resources for Backstage
type: application
version: 0.1.0
kubeVersion: ">=1.30.0-0"
