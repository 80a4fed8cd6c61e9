---
bugfixes:
  - >-
    The modules run on other hosts under Mitogen's strategies, where they failed on a relative import. That holds under the
    overlay too, and for generated collections without their being generated again.
  - >-
    A command in a pod and a forwarded connection are no longer cut off after four hours of silence, or after the shorter time
    that a container runtime is set to.
  - >-
    Templates no longer use ``generate_ansible_template_vars``, which ansible-core 2.22 marks for deprecation.
  - >-
    The documented build steps for the overlay in an execution environment had no effect under AWX, which sets the collections
    path of every job, so tasks ran the real ``kubernetes.core``. Build the image again with the steps in ``docs/support.md``,
    which now also add the program ``helm``.
