---
bugfixes:
  - A converted HorizontalPodAutoscaler whose target is in ``extensions`` now scales it.
