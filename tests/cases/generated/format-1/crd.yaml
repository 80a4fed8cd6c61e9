# The collection beside this file was generated from it. Neither may ever be changed or generated again.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: urns.frozen.example.org
spec:
  group: frozen.example.org
  scope: Namespaced
  names: {kind: Urn, plural: urns}
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
        scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                replicas: {type: integer, description: How many there are.}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
            context: {type: string}
            handleCount: {type: integer}
            litres: {type: number}
            sealed: {type: boolean}
            width: {x-kubernetes-int-or-string: true}
            colours: {type: array, items: {type: string}}
            years: {type: array, items: {type: integer}}
            owners: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}
            weights: {type: array, items: {type: number}}
