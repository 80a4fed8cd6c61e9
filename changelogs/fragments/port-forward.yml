bugfixes:
  - k8s_port_forward - a port on which nothing listens could be reported as a dropped stream, which also failed check mode.
