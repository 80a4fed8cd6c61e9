---
# For the Deployment and the Ingress of manifests/shop-v1.yaml.
- name: Write a status, and nothing else
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Replace the status of a Deployment
      kubeapi.ops.swagger_k8s_replace_apps_v1_namespaced_deployment_status:
        namespace: shop
        name: web
        status: {replicas: 2, readyReplicas: 2}

    - name: Replace the status of an Ingress, in a removed API version
      kubeapi.ops.swagger_k8s_replace_networking_v1beta1_namespaced_ingress_status:
        namespace: shop
        name: web
        status: {loadBalancer: {ingress: [{ip: 192.0.2.7}]}}
