---
minor_changes:
  - The manual has a guide for newcomers and a page on what is ever deleted. Options and their edge cases are now in ``ansible-doc``.
