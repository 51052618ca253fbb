- id: execlint
  name: execlint
  description: Find exec, eval and home-made Python sandboxes.
  entry: execlint check --python-only --as-hook
  args: ["--"]
  language: python
  # Any file that may be Python. pre-commit's own types miss `uv run` and non-executable scripts.
  files: &python (?i)(\.(py[iwt]?|tac|wsgi|ipynb|f?cgi|\d+)|(^|/)\.?[^./]+)$
  require_serial: true
  minimum_pre_commit_version: "2.9.2"

- id: execlint-fix
  name: execlint --fix
  description: Rewrite the exec and eval calls whose purpose is evident, and report the rest.
  entry: execlint check --python-only --as-hook --fix
  args: ["--"]
  language: python
  files: *python
  require_serial: true
  minimum_pre_commit_version: "2.9.2"
