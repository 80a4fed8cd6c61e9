# Several versions, of which one is not served; status and scale; int-or-string; unknown fields; an embedded object.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: kilns.pottery.example.org
spec:
  group: pottery.example.org
  scope: Namespaced
  names: {kind: Kiln, plural: kilns}
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
        scale: {specReplicasPath: .spec.burners, statusReplicasPath: .status.burners}
      schema:
        openAPIV3Schema:
          type: object
          description: An oven that fires clay.
          required: [spec]
          properties:
            apiVersion: {type: string, description: Words that the server replaces.}
            kind: {type: string}
            metadata: {type: object}
            spec:
              type: object
              description: How to fire.
              required: [fuel, burners, heat, door, litAt, shelves, serial, glaze]
              properties:
                fuel: {type: string, enum: [wood, gas, "on", "1"], description: What it burns.}
                burners: {type: integer, minimum: 1, maximum: 8, default: 3}
                heat: {type: number, minimum: 600, exclusiveMinimum: true, multipleOf: 50}
                door: {x-kubernetes-int-or-string: true, description: A width or a share.}
                litAt: {type: string, format: date-time}
                serial: {type: string, minLength: 12, maxLength: 12}
                vented: {type: boolean, nullable: true}
                "on": {type: boolean}
                notes: {x-kubernetes-preserve-unknown-fields: true}
                glaze:
                  type: object
                  oneOf: [{required: [salt]}, {required: [ash]}]
                  properties:
                    salt: {type: boolean}
                    ash: {type: string}
                owners:
                  type: object
                  additionalProperties:
                    type: object
                    properties:
                      share: {type: integer, description: The owner's part of the load.}
                order:
                  type: object
                  x-kubernetes-embedded-resource: true
                  x-kubernetes-preserve-unknown-fields: true
                shelves:
                  type: array
                  minItems: 2
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items:
                    type: object
                    required: [name]
                    properties:
                      name: {type: string}
                      cones:
                        type: array
                        description: |
                          The cones that show the heat.

                          They bend in turn.
                        items: {type: integer, enum: [4, 6, 10]}
            status:
              type: object
              properties:
                burners: {type: integer}
                conditions:
                  type: array
                  items:
                    type: object
                    required: [type, status]
                    properties:
                      type: {type: string}
                      status: {type: string, enum: ["True", "False", Unknown]}
    - name: v1beta1
      served: true
      storage: false
      deprecated: true
      schema:
        openAPIV3Schema:
          type: object
          x-kubernetes-preserve-unknown-fields: true
          properties:
            spec: {type: object, x-kubernetes-preserve-unknown-fields: true}
    - name: v1alpha1
      served: false
      storage: false
      schema:
        openAPIV3Schema: {type: object}
---
# Cluster scope, and no spec: its fields are at the top, and many are named like options.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clayrecipes.pottery.example.org
spec:
  group: pottery.example.org
  scope: Cluster
  names: {kind: ClayRecipe, plural: clayrecipes}
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      schema:
        openAPIV3Schema:
          type: object
          required: [context, name, wait, duration, "3d"]
          properties:
            context: {type: string}
            name: {type: string}
            namespace: {type: string}
            wait: {type: string}
            duration: {type: string}
            token: {type: string}
            host: {type: string}
            body: {type: string}
            dryRun: {type: boolean}
            remoteSrc: {type: boolean}
            message: {type: string}
            prune: {type: boolean}
            limit: {type: integer}
            replicas: {type: integer}
            deleteOptions: {type: object, x-kubernetes-preserve-unknown-fields: true}
            labelSelector: {type: object, additionalProperties: {type: string}}
            podSelector: {type: object, additionalProperties: {type: string}}
            password: {type: string}
            water: {type: number}
            mesh: {x-kubernetes-int-or-string: true}
            sieves: {type: array, items: {type: integer}}
            grog-size: {type: string}
            firedAt: {type: string}
            fired_at: {type: string}
            3d: {type: boolean}
            _ansible_check_mode: {type: boolean}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
# The server's operation ids leave out .k8s.io, a leading digit and every dot and hyphen of a group.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: tcp-wheels.3d-clay.2nd.k8s.io
  annotations:
    api-approved.kubernetes.io: unapproved, for tests
spec:
  group: 3d-clay.2nd.k8s.io
  scope: Namespaced
  names: {kind: TCPWheel-v2, plural: tcp-wheels}
  versions:
    - name: first-try
      served: true
      storage: true
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
# A built-in kind has this plural, and the kind starts with a small letter.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: deployments.studio.example.org
spec:
  group: studio.example.org
  scope: Namespaced
  names: {kind: showing, plural: deployments}
  versions:
    - name: v2
      served: true
      storage: true
      subresources:
        status: {}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec: {type: object, properties: {room: {type: string}}}
            status: {type: object, properties: {visitors: {type: integer}}}
---
# A built-in kind that is treated apart has this name.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: bindings.studio.example.org
spec:
  group: studio.example.org
  scope: Cluster
  names: {kind: Binding, plural: bindings}
  versions:
    - name: v2
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec: {type: object, required: [thread], properties: {thread: {type: string, pattern: "^[a-z]+$", example: linen}}}
