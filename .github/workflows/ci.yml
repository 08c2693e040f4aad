name: CI
on: [push, pull_request]
permissions:
  contents: read
jobs:
  ci:
    runs-on: ubuntu-latest
    # The formatter and the linter are those of this release of Debian.
    container: debian:12
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run
