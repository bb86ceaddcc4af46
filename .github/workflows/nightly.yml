name: Nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

env:
  FILE: matrices/tflite.yaml
  CELLS: --profile full --only matrix=tflite-linux

jobs:
  plan:
    runs-on: ubuntu-latest
    outputs:
      shards: ${{ steps.plan.outputs.shards }}
    steps:
      - uses: actions/checkout@v4
        with: {persist-credentials: false}
      - uses: ./
      # Last night's times balance the shards.
      - uses: actions/cache/restore@v4
        with:
          path: .matrix/store.db
          key: nightly-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: nightly-
      - id: plan
        run: |
          shards=$(xargs matrix plan "$FILE" --github --shards 8 <<<"$CELLS")
          echo "shards=$shards" >>"$GITHUB_OUTPUT"

  shard:
    needs: plan
    name: ${{ matrix.shard-name }}
    runs-on: ${{ matrix.runs-on }}
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.shards) }}
    steps:
      - uses: actions/checkout@v4
        with: {persist-credentials: false}
      - uses: ./
        with:
          file: ${{ env.FILE }}
          # Runners keep no images. Without this, each night's new image would rebuild everything.
          args: ${{ env.CELLS }} --portable-cache
          shard: ${{ matrix.shard }}

  merge:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with: {persist-credentials: false}
      - uses: ./
      - uses: actions/cache/restore@v4
        with:
          path: .matrix/store.db
          key: nightly-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: nightly-
      - uses: actions/download-artifact@v4
        with: {pattern: matrix-*, path: shards}
      - run: matrix merge shards
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with: {name: report, path: reports, overwrite: true}
      - if: ${{ !cancelled() }}
        uses: actions/cache/save@v4
        with:
          path: .matrix/store.db
          key: nightly-${{ github.run_id }}-${{ github.run_attempt }}
