name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  everything:
    runs-on: ubuntu-latest
    # `.ci/run` installs Debian 12's packages.
    container: rust:1.95-bookworm
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - name: Prepare
        run: |
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          rustup component add clippy rustfmt
          apt-get update && apt-get install --yes python3-venv
      - run: .ci/run

  build:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: cargo build --locked --all-features -p ctk-bindings -p ctk-core
      - run: cargo build --locked -p ctk-codegen
      # These machines have no driver, which must be an error and not a crash.
      - run: cargo run --locked --example doctor
