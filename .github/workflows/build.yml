name: Test and build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  linux:
    runs-on: ubuntu-24.04
    # An app runs only on systems as new as the one that built it, so build on an old one.
    container: python:3.11-bookworm
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run
      # An artifact would lose links and permissions, which an archive keeps.
      - run: tar -C dist -czf dist/GenreDesk-linux.tar.gz GenreDesk
      - uses: actions/upload-artifact@v4
        with:
          name: linux-app-and-wheel
          path: |
            dist/*.tar.gz
            dist/*.whl
          if-no-files-found: error

  desktop:
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        include:
          - name: macos
            runner: macos-15
            program: dist/GenreDesk.app/Contents/MacOS/genredesk
            archive: ditto -c -k --keepParent dist/GenreDesk.app dist/GenreDesk-macos.zip
          - name: windows
            runner: windows-2022
            program: dist/GenreDesk/genredesk-cli.exe
            archive: cd dist && 7z a GenreDesk-windows.zip GenreDesk
    steps:
      - uses: actions/checkout@v4
      - uses: astral-sh/setup-uv@v6
        with:
          python-version: "3.12"
      - run: uv sync --group packaging
      - run: uv run pyinstaller --noconfirm packaging/app/genredesk.spec
      - name: Scan, retrain and classify with the built app
        env:
          APP: ${{ matrix.program }}
          GENREDESK_DATA: ${{ runner.temp }}/genredesk
        run: |
          "$APP" scan resources/samples
          "$APP" tag "resources/samples/Two dance tunes.abc" --genre Ceilidh
          "$APP" retrain --switch
          "$APP" classify --explain resources/samples
      - run: ${{ matrix.archive }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}-app
          path: dist/*.zip
          if-no-files-found: error
      - run: uv run pytest
