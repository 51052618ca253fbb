# Copy to .github/workflows/execlint.yml, and replace OWNER/execlint@REF.
name: execlint

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  new-findings:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2 # The pull request's merge commit, and its parents.
          persist-credentials: false
      - uses: OWNER/execlint@REF
        with:
          since: HEAD^1

  # Code scanning closes the alerts that an upload lacks, so this job reports everything.
  audit:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    permissions:
      actions: read
      contents: read
      security-events: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: OWNER/execlint@REF
        with:
          fail-on: critical
          sarif-file: execlint.sarif
          html-file: execlint.html
      - if: ${{ !cancelled() }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: execlint.sarif
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: execlint-audit
          path: execlint.html
