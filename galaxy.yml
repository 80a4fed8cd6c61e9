---
namespace: kubeapi
name: ops
version: 1.2.0
readme: README.md
description: Every Kubernetes API operation as a fast Ansible module, and tools to apply, watch and operate workloads.
authors:
  - The kubeapi.ops contributors
license:
  - GPL-3.0-or-later
tags:
  - cloud
  - infrastructure
  - kubernetes
  - k8s
  - containers
repository: https://example.org/kubeapi/ops
dependencies: {}
build_ignore:
  - .*
  - "*.tar.gz"
  - "*/__pycache__"
  - changelogs/.plugin-cache.yaml
  - changelogs/fragments
  - demo
  - dev
  - devtools
  - generator
  - pyproject.toml
  - requirements-dev.txt
  - sandbox
  - tests
