---
title: kubeapi.ops
changes_file: changelog.yaml
changes_format: combined
changelog_nice_yaml: true
keep_fragments: false
notesdir: fragments
prelude_section_name: release_summary
prelude_section_title: Release Summary
output:
  - file: changelogs/CHANGELOG.md
    format: md
sections:
  - [major_changes, Major Changes]
  - [minor_changes, Minor Changes]
  - [breaking_changes, Breaking Changes and Upgrade Steps]
  - [deprecated_features, Deprecated Features]
  - [security_fixes, Security Fixes]
  - [bugfixes, Bugfixes]
  - [known_issues, Known Issues]
