apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: ovens.example.org}
spec:
  group: example.org
  scope: Namespaced
  names: {plural: ovens, kind: Oven}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            status: {type: object, required: [phase], properties: {phase: {type: string, enum: [Hot]}}}
            spec:
              type: object
              required: [fuel, trays]
              x-kubernetes-validations: [{rule: "true"}]
              properties:
                fuel: {type: string, enum: [Gas, Wood]}
                trays: {type: integer, default: 1, minimum: 1}
                heat: {type: number}
                owner: {type: string, nullable: true, pattern: "^[a-z]+$"}
                port: {x-kubernetes-int-or-string: true}
                lit: {type: string, format: date-time}
                key: {type: string, format: byte}
                size:
                  anyOf: [{type: integer}, {type: string}]
                  pattern: "^[0-9.]+([KMGTPE]i|[mkMGTPE])?$"
                  x-kubernetes-int-or-string: true
                notes: {type: object, additionalProperties: {type: string}}
                extra: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {known: {type: boolean}}}
                manual: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
                steps:
                  type: array
                  items:
                    type: object
                    oneOf: [{required: [bake]}, {required: [rest]}]
                    properties: {bake: {type: integer}, rest: {type: integer}}
---
apiVersion: example.org/v1
kind: Oven
metadata: {name: first, labels: {room: kitchen}}
spec:
  fuel: Gas
  trays: 2
  heat: 220.5
  owner: alice
  port: http
  lit: "2030-01-31T12:00:00Z"
  key: a2V5
  size: 1Gi
  notes: {door: sticks}
  extra: {known: true, any: {thing: 1}}
  manual: {apiVersion: v1, kind: ConfigMap, metadata: {name: manual}, data: {page: one}}
  steps: [{bake: 20}, {rest: 5}]
status: {phase: Hot}
