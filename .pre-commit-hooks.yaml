- id: execlint
  name: execlint
  description: Find exec, eval and home-made Python sandboxes.
  entry: execlint check
  args: ["--"]
  language: python
  types_or: [python, pyi, jupyter]
  require_serial: true
  minimum_pre_commit_version: "2.9.2"

- id: execlint-fix
  name: execlint --fix
  description: Rewrite the exec and eval calls whose purpose is evident, and report the rest.
  entry: execlint check --fix
  args: ["--"]
  language: python
  types_or: [python, pyi, jupyter]
  require_serial: true
  minimum_pre_commit_version: "2.9.2"
