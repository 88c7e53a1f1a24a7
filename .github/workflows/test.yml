name: Test

on: [push, pull_request]

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: scripts/test
      - run: scripts/deb
      - run: sudo apt-get install --yes ./target/virga_*.deb
      - run: cd "$RUNNER_TEMP" && /usr/bin/virga render dusk -o dusk.png
      - run: cargo package --locked

  # The tests of windows, sound servers and MIDI use Linux's own parts, so these run the rest.
  others:
    strategy:
      fail-fast: false
      matrix:
        include:
          - os: macos-latest
            setup: scripts/setup
          - os: windows-latest
            setup: choco install ffmpeg --yes --no-progress
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: ${{ matrix.setup }}
      - run: cargo build --release --locked
      - run: cargo test --release --locked --lib --test presets --test show --test modulation --test picture --test isf --test stored
