# Builds the files of a release for a tag, and attaches them to a draft of it.
name: Release
on:
  push:
    tags: ['v*']
permissions:
  contents: read
jobs:
  build:
    runs-on: ubuntu-latest
    # The static files hold the libraries of this release of Debian.
    container: debian:12
    strategy:
      fail-fast: false
      matrix:
        include:
          - name: x86_64
            file: build/stackdive-*-linux-x86_64
            command: |
              ./bootstrap static x86_64
              build/stackdive-*-linux-x86_64 summary data/demo.nettrace
          - name: aarch64
            file: build/stackdive-*-linux-aarch64
            command: |
              ./bootstrap static aarch64
              apt-get install -y --no-install-recommends qemu-user
              qemu-aarch64 build/stackdive-*-linux-aarch64 summary data/demo.nettrace
          - name: windows
            file: build/stackdive.exe
            command: |
              ./bootstrap windows
              ./bootstrap build
              ./bootstrap install wine
              tests/windows/run reports files
          - name: deb
            file: build/stackdive_*.deb
            command: ./bootstrap deb
          - name: source
            file: build/stackdive-*.tar.gz
            command: |
              ./bootstrap install check
              ./bootstrap build
              make -C build -j "$(nproc)" distcheck
    steps:
      - uses: actions/checkout@v4
      - run: apt-get update
      - run: ${{ matrix.command }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: ${{ matrix.file }}
          if-no-files-found: error

  draft:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum stackdive* >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --title "$GITHUB_REF_NAME" stackdive* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
