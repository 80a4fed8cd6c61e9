---
ancestor: null
releases:
  1.0.0:
    changes:
      release_summary: >-
        The first release. It has a module for each operation of the Kubernetes API, modules that apply, watch and
        operate objects of any kind, and inventory, connection, lookup and filter plugins.
    release_date: "2026-12-25"
