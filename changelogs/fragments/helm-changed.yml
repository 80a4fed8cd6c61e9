bugfixes:
  - >-
    helm_release - a repeat no longer upgrades a chart that reads its own objects back with ``lookup``, such as one that keeps
    a generated password and puts its checksum on its pods, or one that repeats the volume of a bound claim.
  - >-
    helm_release - a change is deployed also when the same string holds a random part, in base64 too, or when the object's name
    holds the revision. Where a hash of something random could hide a change, the task warns.
  - >-
    helm_release - the first task on a release that the other major version of Helm made is no longer an upgrade for null defaults
    or trailing blank lines, and a repeat no longer fails or warns on a chart that refuses upgrades.
