# The part of .ci/run that needs only Rust.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal --component rustfmt,clippy
      - run: rustup default 1.95
      - run: cargo fmt --all --check
      - run: cargo clippy --workspace --all-targets --locked -- -D warnings
      - run: cargo test
      - run: cargo run --release --locked -- compile examples/blur.wgsl -o blur.spv
      - run: cargo test --package polyshade-macros
      - if: runner.os == 'macOS'
        run: tests/snapshots/check metal
