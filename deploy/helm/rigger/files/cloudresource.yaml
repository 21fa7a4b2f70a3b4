apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: cloudresources.rigger.rigger.github.io
  annotations:
    # Removing the definition would delete every object, and with them their resources.
    helm.sh/resource-policy: keep
spec:
  group: rigger.rigger.github.io
  scope: Namespaced
  names: {kind: CloudResource, plural: cloudresources, singular: cloudresource, categories: [rigger]}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Resource, type: string, jsonPath: .status.name}
        - {name: Blueprint, type: string, jsonPath: .spec.blueprint}
        - {name: State, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].reason'}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          type: object
          description: The whole of what is wanted of one resource in Rigger.
          required: [spec]
          properties:
            spec:
              type: object
              required: [blueprint, region]
              x-kubernetes-validations:
                - rule: has(self.name) == has(oldSelf.name) && (!has(self.name) || self.name == oldSelf.name)
                  message: The name never changes. Delete the object, and make another.
              properties:
                name: {type: string, maxLength: 63, description: "Its name in Rigger. NAMESPACE-NAME by default."}
                blueprint: {type: string, description: "It never changes."}
                region: {type: string, description: "It never changes."}
                environment: {type: string, description: "It never changes."}
                owner: {type: string, description: "The namespace's own by default."}
                inputs: {type: object, x-kubernetes-preserve-unknown-fields: true, description: "The inputs of the blueprint."}
                inputsSecret: {type: string, description: "A Secret whose keys are further inputs."}
                references: {type: object, additionalProperties: {type: string}, description: "Inputs to take from others, as RESOURCE.OUTPUT."}
                outputsSecret: {type: string, description: "The Secret for the outputs. NAME-outputs by default."}
                vaultPath: {type: string, description: "Keep the outputs in Vault too, in the owner's folder."}
                description: {type: string, description: "Shown in the catalog."}
                tags: {type: array, items: {type: string}, description: "Catalog tags."}
                component: {type: string, description: "The Component that uses it."}
                system: {type: string, description: "The System that it is part of."}
                ttl: {type: string, description: "Destroy it this long after the value was first applied."}
                schedule:
                  type: object
                  description: The hours in which an instance runs.
                  properties: {timeZone: {type: string}, start: {type: string}, stop: {type: string}, days: {type: array, items: {type: string}}}
                protected: {type: boolean, description: "Nothing may destroy or replace it. Left out, it stays as it is."}
                ignore: {type: array, items: {type: string}, description: "Attributes whose drift is ignored."}
                sharedWith: {type: array, items: {type: string}, description: "The owners who may refer to it."}
                upgrade: {type: boolean, description: "Follow the blueprint's current version."}
                allowReplace: {type: boolean, description: "Confirm beforehand a change that replaces or deletes an object."}
                takeOver: {type: boolean, description: "Manage a resource of that name which exists already."}
                deletionPolicy: {type: string, enum: [Destroy, Keep], default: Destroy, description: "What deleting the object does to the resource."}
            status:
              type: object
              # Until the controller has looked, kstatus must not take the object for current.
              default: {observedGeneration: -1}
              properties:
                observedGeneration: {type: integer, format: int64}
                id: {type: string}
                name: {type: string}
                runID: {type: string}
                created: {type: boolean}
                outputs: {type: object, x-kubernetes-preserve-unknown-fields: true}
                conditions:
                  type: array
                  items: {type: object, x-kubernetes-preserve-unknown-fields: true}
