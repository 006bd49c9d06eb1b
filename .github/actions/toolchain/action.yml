name: Toolchain
description: Installs Rust and Node, and caches the tools that the scripts install.

runs:
  using: composite
  steps:
    # The oldest Rust that Cargo.toml supports, so that a new Clippy cannot fail an old commit.
    - shell: bash
      run: |
        version=$(awk -F'"' '/^rust-version/ { print $2 }' Cargo.toml)
        rustup toolchain install "$version" --profile minimal --component clippy,rustfmt
        rustup default "$version"
    - uses: actions/setup-node@v5
      with:
        node-version: 22
    - uses: actions/cache@v4
      with:
        path: |
          .tools
          ~/.cargo/registry
        key: tools-${{ github.job }}-${{ hashFiles('Cargo.lock', 'scripts/lib/tools.sh') }}
