---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: "example.org/web:2"}]}
---
apiVersion: v1
kind: Secret
metadata: {name: db}
stringData: {password: made-up-two}
---
apiVersion: v1
kind: Namespace
metadata: {name: shop}
