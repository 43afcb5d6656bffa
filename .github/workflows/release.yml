# A tag such as v0.1.0 builds and tests every package, and attaches them to a draft release. Run by hand, it only keeps
# them as artifacts.
name: release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
permissions:
  contents: read
defaults:
  run:
    shell: bash

jobs:
  checks:
    runs-on: ubuntu-24.04
    container: rust:1-bookworm
    steps:
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory '*' && .ci/run full

  source:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: {python-version: "3.12"}
      - uses: r-lib/actions/setup-r@v2
      - run: rustup update stable && pip install build && .ci/package source dist
      - uses: actions/upload-artifact@v4
        with: {name: source, path: dist}

  binary:
    strategy:
      fail-fast: false
      matrix:
        include:
          - {os: ubuntu-22.04, target: x86_64-unknown-linux-gnu, tag: manylinux_2_17_x86_64, matlab: R2022a}
          - {os: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu, tag: manylinux_2_17_aarch64}
          - {os: windows-2022, target: x86_64-pc-windows-msvc, tag: win_amd64, matlab: R2022a}
          - {os: macos-15, target: aarch64-apple-darwin, tag: macosx_11_0_arm64, matlab: R2024b}
          - {os: macos-15-intel, target: x86_64-apple-darwin, tag: macosx_11_0_x86_64, matlab: R2024b}
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
      TAG: ${{ matrix.tag }}
      MACOSX_DEPLOYMENT_TARGET: "11.0"
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: {python-version: "3.12"}
      - run: rustup update stable && pip install build imbalanced-learn pandas pytest
      - if: runner.os == 'Linux'
        run: pip install auditwheel cargo-zigbuild ziglang && cargo-zigbuild build --locked --release --target "$TARGET.2.17"
      - if: runner.os != 'Linux'
        run: cargo build --locked --release --target "$TARGET"
      - run: .ci/package binary dist "target/$TARGET/release" "$TAG"
      - if: runner.os == 'Linux'
        run: auditwheel show dist/*.whl | tr '\n' ' ' | grep -o "following platform tag. *\"$TAG\""
      - name: Test the packages
        run: |
          mkdir installed && tar xzf dist/*.tar.gz -C installed --strip-components=1
          cmake -S tests/platforms -B build -DCMAKE_PREFIX_PATH="$PWD/installed"
          cmake --build build --config Release
          ctest --test-dir build -C Release --output-on-failure
          LIMEN="$PWD/installed/bin/limen" pytest tests/platforms
          pip install dist/*.whl
          pytest bindings/tests/test_together.py -k 'guide and python'
      - run: cargo test --locked --package limen --lib
      - if: matrix.matlab
        uses: matlab-actions/setup-matlab@v2
        with: {release: "${{ matrix.matlab }}"}
      - if: matrix.matlab
        uses: matlab-actions/run-command@v2
        env:
          LIMEN_LIB_DIR: ${{ github.workspace }}/installed/lib
        with:
          command: >-
            addpath('bindings/matlab'); build('matlab'); rmpath('bindings/matlab');
            guide = regexp(fileread('docs/matlab.md'), '```matlab(.*?)```', 'tokens', 'once'); eval(guide{1});
            zip(['dist/limen-matlab-' getenv('TAG') '.zip'], '+limen', 'matlab')
      - uses: actions/upload-artifact@v4
        with: {name: "${{ matrix.tag }}", path: dist}

  r:
    needs: source
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-2022, macos-15]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/download-artifact@v4
        with: {name: source}
      - uses: r-lib/actions/setup-r@v2
        with: {use-public-rspm: true}
      - run: rustup update stable
      - if: runner.os == 'Windows'
        run: rustup target add x86_64-pc-windows-gnu
      - run: Rscript -e 'install.packages(c("bit64", "caret", "haven", "testthat", "tibble"))'
      - run: |
          R CMD check --as-cran --no-manual limen_*.tar.gz
          if grep -E '^Status:.*(WARNING|ERROR)' limen.Rcheck/00check.log; then exit 1; fi

  publish:
    if: github.ref_type == 'tag'
    needs: [checks, binary, r]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with: {path: dist, merge-multiple: true}
      - run: gh release create "$GITHUB_REF_NAME" --draft --repo "$GITHUB_REPOSITORY" --title "$GITHUB_REF_NAME" dist/*
        env:
          GH_TOKEN: ${{ github.token }}
