apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: server-from-rigger
spec:
  compositeTypeRef: {apiVersion: platform.example.org/v1alpha1, kind: Server}
  mode: Pipeline
  pipeline:
    - step: compose
      functionRef: {name: function-patch-and-transform}
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        resources:
          - name: instance
            base:
              apiVersion: rigger.rigger.github.io/v1alpha1
              kind: CloudResource
              spec: {blueprint: aws-ec2, region: eu-west-1}
            patches:
              - {type: FromCompositeFieldPath, fromFieldPath: metadata.name, toFieldPath: metadata.name}
              - type: FromCompositeFieldPath
                fromFieldPath: spec.size
                toFieldPath: spec.inputs.instance_type
                transforms:
                  - {type: map, map: {small: t3.small, large: m5.large}}
              - {type: ToCompositeFieldPath, fromFieldPath: status.outputs.private_ip, toFieldPath: status.address}
            readinessChecks:
              - {type: MatchCondition, matchCondition: {type: Ready, status: "True"}}
