name: execlint
description: Find exec, eval and home-made Python sandboxes, and say what to use instead.

inputs:
  paths:
    description: Files and folders to report on, one per line.
    default: "."
  since:
    description: Report only what is new since this git revision. For a pull request, use HEAD^1 with a fetch-depth of 2.
    default: ""
  baseline:
    description: A baseline file of accepted findings.
    default: ""
  fail-on:
    description: The lowest severity that fails the step. Defaults to the project's setting.
    default: ""
  min-severity:
    description: The lowest severity that is shown. Defaults to the project's setting.
    default: ""
  dependencies:
    description: Whether to report calls whose text an installed package runs. Defaults to the project's setting.
    default: ""
  environment:
    description: The virtual environment or site-packages folder that `dependencies` reads.
    default: ""
  summary:
    description: Whether to add a Markdown report to the job summary.
    default: "true"
  sarif-file:
    description: Also write a SARIF report to this file.
    default: ""
  html-file:
    description: Also write the HTML audit page to this file.
    default: ""
  python-version:
    description: The Python that runs execlint. It need not match the project's.
    default: "3.13"

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false

    # Values reach the scripts only through the environment, so none can become shell code.
    - name: Install execlint
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        # A container job mounts Python elsewhere than it was built for, so it must be told where
        # its library is. setup-python would do that, but for all of the job's later steps too.
        ln -sfn "$(dirname "$PYTHON")/../lib" "$RUNNER_TEMP/execlint-python-lib"
        export LD_LIBRARY_PATH="$RUNNER_TEMP/execlint-python-lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        # -I keeps the checked project's own venv.py or pip.py from being imported.
        "$PYTHON" -I -m venv "$RUNNER_TEMP/execlint"
        "$RUNNER_TEMP/execlint/bin/python" -I -m pip install --quiet "$GITHUB_ACTION_PATH"

    - name: Run execlint
      shell: bash
      env:
        PATHS: ${{ inputs.paths }}
        SINCE: ${{ inputs.since }}
        BASELINE: ${{ inputs.baseline }}
        FAIL_ON: ${{ inputs.fail-on }}
        MIN_SEVERITY: ${{ inputs.min-severity }}
        DEPENDENCIES: ${{ inputs.dependencies }}
        ENVIRONMENT: ${{ inputs.environment }}
        SUMMARY: ${{ inputs.summary }}
        SARIF_FILE: ${{ inputs.sarif-file }}
        HTML_FILE: ${{ inputs.html-file }}
      run: |
        export LD_LIBRARY_PATH="$RUNNER_TEMP/execlint-python-lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        # In a container job another user owns the checkout, and git would refuse to read it.
        # This holds for this step alone, and execlint runs no program that a repository names.
        export GIT_CONFIG_GLOBAL="$RUNNER_TEMP/execlint-gitconfig"
        printf '[safe]\n\tdirectory = *\n' > "$GIT_CONFIG_GLOBAL"

        arguments=(
          ${SINCE:+"--since=$SINCE"}
          ${BASELINE:+"--baseline=$BASELINE"}
          ${FAIL_ON:+"--fail-on=$FAIL_ON"}
          ${MIN_SEVERITY:+"--min-severity=$MIN_SEVERITY"}
          ${ENVIRONMENT:+"--environment=$ENVIRONMENT"}
        )
        case "$DEPENDENCIES" in
          true) arguments+=(--dependencies) ;;
          false) arguments+=(--no-dependencies) ;;
          "") ;;
          *) echo "::error::the input dependencies must be true or false"; exit 2 ;;
        esac
        arguments+=(--)
        while read -r path; do
          if [ -n "$path" ]; then arguments+=("$path"); fi
        done <<< "$PATHS"

        # Every report is written even when there are findings; the worst status ends the step.
        worst=0
        report() {
          local status=0
          "$RUNNER_TEMP/execlint/bin/execlint" check "$@" "${arguments[@]}" || status=$?
          if [ "$status" -gt "$worst" ]; then worst=$status; fi
        }
        report --format=github
        if [ "$SUMMARY" = true ]; then report --format=markdown >> "$GITHUB_STEP_SUMMARY"; fi
        save() {
          if [ -z "$2" ]; then return; fi
          mkdir -p -- "$(dirname -- "$2")" || true # If it fails, execlint says why.
          report "--format=$1" "--output=$2"
        }
        save sarif "$SARIF_FILE"
        save html "$HTML_FILE"
        exit "$worst"
