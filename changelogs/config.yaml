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
  - [breaking_changes, Breaking Changes and Upgrade Steps]
  - [security_fixes, Security Fixes]
  - [major_changes, Major Changes]
  - [minor_changes, Minor Changes]
  - [deprecated_features, Deprecated Features]
  - [bugfixes, Bugfixes]
  - [known_issues, Known Issues]
