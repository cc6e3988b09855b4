name: release

on:
  push:
    tags: ["v*"]

permissions: {}

jobs:
  wheel:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
    runs-on: ${{ matrix.runner }}
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: PyO3/maturin-action@e83996d129638aa358a18fbd1dfb82f0b0fb5d3b # v1.51.0
        with:
          target: ${{ matrix.target }}
          manylinux: 2_28
          args: --profile dist --out dist
      - name: Judge the example with the installed wheel
        run: |
          python3 -m venv "$RUNNER_TEMP/venv"
          "$RUNNER_TEMP/venv/bin/pip" install --no-index dist/*.whl
          test "$("$RUNNER_TEMP/venv/bin/invigilate" --version)" = "invigilate ${GITHUB_REF_NAME#v}"
          "$RUNNER_TEMP/venv/bin/invigilate" check --heldback heldback/delivery \
            --before fixtures/delivery/before --after fixtures/delivery/attempts/honest.patch
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: wheel-${{ matrix.target }}
          path: dist

  draft:
    needs: wheel
    runs-on: ubuntu-24.04
    permissions:
      contents: write # to draft the release
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: wheel-*
          path: ${{ runner.temp }}/dist
          merge-multiple: true
      - name: Make the crate, the archives, the npm packages and the checksums
        run: |
          cargo package --locked
          cp target/package/*.crate "$RUNNER_TEMP/dist"
          packaging/release.sh "$RUNNER_TEMP/dist"
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes "$RUNNER_TEMP"/dist/*
