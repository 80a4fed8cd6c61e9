---
major_changes:
  - Tasks run inside an Ansible operator, also under the overlay, and what they create gets its owner.
breaking_changes:
  - >-
    A credential plugin that kuberc's ``credentialPluginPolicy`` does not allow is refused, as by kubectl. Add it to the allow list, or
    set ``KUBERC=off`` for the run.
minor_changes:
  - "``proxy: ssh://user@host`` runs a task on the controller, and sends only its connection through that host."
  - An expired token of a kubeconfig's OIDC ``auth-provider`` is refreshed, and the new tokens are saved in that file.
  - What a credential plugin prints while it waits, such as a device code, is shown at once.
bugfixes:
  - A list whose server gives the same page again fails, and no longer runs for ever.
