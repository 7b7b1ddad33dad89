# Save as .github/workflows/ptxbisect.yml. Set the repository variable PTXBISECT_IMAGE to a
# container image that has nvcc and ptxbisect in its PATH. No GPU is needed.
name: ptxbisect

on:
  schedule:
    - cron: "30 2 * * *"
  workflow_dispatch:

concurrency: ptxbisect

permissions:
  contents: read

env:
  CORPUS: kernels

jobs:
  compile:
    runs-on: ubuntu-latest
    container: ${{ vars.PTXBISECT_IMAGE }}
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache/restore@v4
        with:
          path: night
          key: ptxbisect-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: ptxbisect-
      - run: ptxbisect corpus "$CORPUS" --out night --shard "$SHARD"
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.shard }}
          path: night/shards/*.jsonl
          overwrite: true
          retention-days: 1

  report:
    needs: compile
    if: ${{ !cancelled() }} # The merge compiles whatever a lost shard left undone.
    runs-on: ubuntu-latest
    container: ${{ vars.PTXBISECT_IMAGE }}
    permissions:
      actions: read
      contents: read
      security-events: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache/restore@v4
        with:
          path: night
          key: ptxbisect-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: ptxbisect-
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: shards
      - name: Merge, reduce and report
        run: |
          rm -f night/summary.md night/night.sarif
          ptxbisect corpus "$CORPUS" --out night --merge shards --time-limit 3600
      # Exit code 1 means that something is new, which is when these matter most.
      - uses: actions/cache/save@v4
        if: ${{ always() }}
        with:
          path: night
          key: ptxbisect-${{ github.run_id }}-${{ github.run_attempt }}
      - run: cat night/summary.md >>"$GITHUB_STEP_SUMMARY"
        if: ${{ !cancelled() }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: report
          path: night
          overwrite: true
      - uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() }}
        with:
          sarif_file: night/night.sarif
