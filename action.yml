name: slideproof audit
description: Check that recorded agent runs are intact, and that their verdicts come out again.
branding: { icon: check-square, color: green }

inputs:
  paths:
    description: Folders with runs below them, one a line.
    default: runs
  protocol:
    description: A protocol file to judge by, in place of the shipped one that each run names.
  require:
    description: '"official" accepts only complete official runs.'
  trust:
    description: Public key files, one a line. Every run must then be signed by one of them.
  junit:
    description: Where to write JUnit XML.
    default: slideproof-audit.xml
  sarif:
    description: Where to write SARIF.
    default: slideproof-audit.sarif

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.12"
        update-environment: false
    - name: Install slideproof
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/slideproof"
        "$RUNNER_TEMP/slideproof/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
    - name: Audit
      shell: bash
      env: # inputs reach the shell as variables, never as code
        PATHS: ${{ inputs.paths }}
        PROTOCOL: ${{ inputs.protocol }}
        REQUIRE: ${{ inputs.require }}
        TRUST: ${{ inputs.trust }}
        JUNIT: ${{ inputs.junit }}
        SARIF: ${{ inputs.sarif }}
      run: |
        args=(${JUNIT:+"--junit=$JUNIT"} ${SARIF:+"--sarif=$SARIF"} ${PROTOCOL:+"--protocol=$PROTOCOL"} ${REQUIRE:+"--require=$REQUIRE"})
        while IFS= read -r key; do args+=(${key:+"--trust=$key"}); done <<< "$TRUST"
        args+=(--)
        while IFS= read -r path; do args+=(${path:+"$path"}); done <<< "$PATHS"
        "$RUNNER_TEMP/slideproof/bin/slideproof" audit "${args[@]}"
