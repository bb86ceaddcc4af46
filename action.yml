name: matrix
description: Runs a build matrix in Docker, and says which cells work and why the others fail.
branding: {icon: grid, color: green}

inputs:
  file:
    description: The matrix file. Without one, matrix is only installed, for the steps that follow.
    default: ""
  args:
    description: Further options of `matrix run`, quoted as in a shell.
    default: ""
  shard:
    description: The `shard` of an entry of `matrix plan --github`.
    default: ""
  cache:
    description: Whether results are kept between workflow runs.
    default: "true"
  upload:
    description: Whether the reports are uploaded, as an artifact whose name begins with `matrix-`.
    default: "true"

outputs:
  run: {description: The run's id., value: "${{ steps.run.outputs.run }}"}
  exit-code: {description: "0: all as expected; 1: a failure; 3: no verdict.", value: "${{ steps.run.outputs.exit-code }}"}
  passed: {description: How many cells passed., value: "${{ steps.run.outputs.passed }}"}
  failed: {description: How many cells failed unexpectedly., value: "${{ steps.run.outputs.failed }}"}
  skipped: {description: How many cells were skipped., value: "${{ steps.run.outputs.skipped }}"}
  report: {description: The HTML report's path., value: "${{ steps.run.outputs.report }}"}
  json: {description: The JSON report's path., value: "${{ steps.run.outputs.json }}"}
  junit: {description: The JUnit report's path., value: "${{ steps.run.outputs.junit }}"}

# Inputs reach the scripts only through the environment, so they stay text.
runs:
  using: composite
  steps:
    - id: install
      shell: bash
      env:
        WHAT: ${{ github.job }} ${{ runner.os }} ${{ runner.arch }} ${{ inputs.file }} ${{ inputs.args }}
        SHARD: ${{ inputs.shard }}
      run: |
        home=$RUNNER_TEMP/matrix
        if [ ! -e "$home/path/matrix" ]; then
          python3 -m venv "$home"
          "$home/bin/pip" install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
          mkdir "$home/path" && ln -s ../bin/matrix "$home/path/matrix"
        fi
        echo "$home/path" >>"$GITHUB_PATH"
        store=${MATRIX_HOME:-.matrix}
        {
          echo "name=matrix-$(cksum <<<"$WHAT ${SHARD%%.*}" | cut -d' ' -f1)"
          echo "store=$store"
          echo "reports=${MATRIX_REPORTS:-reports}"
          # A cache must not replace what an earlier step of this job has stored.
          [ -e "$store/store.db" ] || echo "fresh=true"
        } >>"$GITHUB_OUTPUT"

    - if: inputs.file != '' && inputs.cache == 'true' && steps.install.outputs.fresh == 'true'
      uses: actions/cache/restore@v4
      with:
        path: ${{ steps.install.outputs.store }}
        key: ${{ steps.install.outputs.name }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: |
          ${{ steps.install.outputs.name }}-
          matrix-

    - id: run
      if: inputs.file != ''
      shell: bash
      env:
        FILE: ${{ inputs.file }}
        ARGS: ${{ inputs.args }}
        SHARD: ${{ inputs.shard }}
      run: |
        words=$(xargs printf '%s\n' <<<"$ARGS")
        options=()
        while IFS= read -r word; do [ -z "$word" ] || options+=("$word"); done <<<"$words"
        exec matrix run "${options[@]}" ${SHARD:+"--shard=$SHARD"} -- "$FILE"

    - if: always() && steps.run.outputs.run != '' && inputs.upload == 'true'
      uses: actions/upload-artifact@v4
      with:
        name: ${{ steps.install.outputs.name }}-${{ steps.run.outputs.run }}
        path: ${{ steps.install.outputs.reports }}/matrix-*

    - if: always() && steps.run.outputs.run != '' && inputs.cache == 'true'
      shell: bash
      run: matrix clean --older-than 14d

    - if: always() && steps.run.outputs.run != '' && inputs.cache == 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ steps.install.outputs.store }}
        key: ${{ steps.install.outputs.name }}-${{ github.run_id }}-${{ github.run_attempt }}
