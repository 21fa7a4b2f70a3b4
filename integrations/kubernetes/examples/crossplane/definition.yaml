apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata:
  name: servers.platform.example.org
spec:
  group: platform.example.org
  scope: Namespaced
  names: {kind: Server, plural: servers}
  versions:
    - name: v1alpha1
      served: true
      referenceable: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [size]
              properties:
                size: {type: string, enum: [small, large]}
            status:
              type: object
              properties:
                address: {type: string}
