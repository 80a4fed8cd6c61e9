---
minor_changes:
  - Local tasks share their connections for the length of a run. The environment variable ``KUBEAPI_KEEP_CONNECTIONS=false`` turns that off.
  - Local tasks discover a server's kinds once a run, and notice when an answer has become stale.
  - An apply that replaces a value, and a scale, send no dry run first. A merge patch whose values the object has sends nothing.
