# shellcheck shell=bash
# Sourced by every script. Each need_* function installs one tool if it is missing. Most tools go
# into the checkout's ignored .tools/, but rustup, apt and `npm ci` install to their usual places.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
mkdir -p .tools
tools=$(cd .tools && pwd -P)
PATH=$PATH:$tools/bin

step() { printf '\n==> %s\n' "$*" >&2; }
has() { command -v "$1" >/dev/null; }
die() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

# from_conda PROGRAM SPEC: fails if micromamba or the package is unavailable.
from_conda() {
  has micromamba && step "Installing $1 from conda-forge" &&
    micromamba create -q -y -p "$tools/conda/$1" -c conda-forge "$2" &&
    expose "$tools/conda/$1/bin/$1"
}

# from_apt PACKAGE: only as root, which is how containers and CI run. Nothing here calls sudo.
from_apt() {
  has apt-get && [ "$(id -u)" = 0 ] && step "Installing $1 with apt" &&
    apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qq -y "$1" >/dev/null
}

# from_cargo CRATE VERSION PROGRAM [OPTION...]: makes a debug build, because these tools take longer
# to compile than to run.
from_cargo() {
  step "Compiling $3 $2, which takes a few minutes, once"
  CARGO_PROFILE_DEV_DEBUG=false CARGO_PROFILE_DEV_DEBUG_ASSERTIONS=false \
    cargo install --locked --debug --force --root "$tools" --version "$2" --bin "$3" "${@:4}" "$1"
}

# expose PATH [NAME]
expose() { mkdir -p "$tools/bin" && ln -sf "$1" "$tools/bin/${2:-$(basename "$1")}"; }

# Puts .tools/bin first on PATH, to override an installed program of the wrong version.
prefer_ours() { PATH=$tools/bin:$PATH; }

need_wasm_target() {
  local target=wasm32-unknown-unknown version=1.96.0 rust=$tools/conda/rust
  [ -d "$(rustc --print target-libdir --target $target)" ] && return
  if [ ! -x "$rust/bin/cargo" ]; then
    step "Installing Rust's $target target"
    has rustup && rustup target add $target && return
    has micromamba || die "this Rust has no $target target: install Rust with rustup"
    micromamba create -q -y -p "$rust" -c conda-forge rust=$version rust-std-$target=$version
  fi
  PATH=$rust/bin:$PATH
}

need_rust_linters() {
  { cargo fmt --version && cargo clippy --version; } >/dev/null 2>&1 ||
    rustup component add rustfmt clippy
}

need_trunk() {
  local version=0.21.14
  has trunk || from_conda trunk trunk=$version || from_cargo trunk $version trunk
}

# The wasm-bindgen program must have exactly the version of the wasm-bindgen crate in Cargo.lock.
need_wasm_bindgen() {
  local version
  version=$(awk -F'"' '$0 == "name = \"wasm-bindgen\"" { getline; print $2 }' Cargo.lock)
  bindgen_fits() { [ "$(wasm-bindgen --version 2>/dev/null)" = "wasm-bindgen $version" ]; }
  bindgen_fits || prefer_ours
  bindgen_fits || from_cargo wasm-bindgen-cli "$version" wasm-bindgen
}

# scripts/site/split.js relies on the names that this version generates.
need_wasm_split() {
  local version=0.2.4
  grep -qs "^\"wasm_split_cli_support $version " "$tools/.crates.toml" ||
    from_cargo wasm_split_cli_support $version wasm-split-cli --features build-binary
  prefer_ours
}

# Older releases, such as Debian 12's, predate the wasm features that Rust now uses.
need_wasm_opt() {
  local version=121
  opt_fits() { has wasm-opt && [ "$(wasm-opt --version | awk '{ print $3 }')" -ge $version ]; }
  opt_fits || prefer_ours
  opt_fits || from_conda wasm-opt "binaryen>=$version" || {
    step "Installing wasm-opt from npm"
    npm install --silent --prefix "$tools/npm" binaryen@$version
    expose "$tools/npm/node_modules/.bin/wasm-opt"
  }
}

need_node_modules() {
  cmp -s package-lock.json node_modules/.installed-lock.json && return
  step "Installing Node packages"
  npm ci --ignore-scripts
  cp package-lock.json node_modules/.installed-lock.json
}

# need_python_tool NAME VERSION
need_python_tool() {
  has "$1" && return
  step "Installing $1"
  if python3 -m venv "$tools/python" 2>/dev/null; then
    "$tools/python/bin/pip" install -q "$1==$2"
    expose "$tools/python/bin/$1"
  else
    from_conda "$1" "$1" || die "$1 needs Python 3 with venv, or micromamba"
  fi
}

need_ruff() { need_python_tool ruff 0.17.8; }
need_mypy() { need_python_tool mypy 2.5.0; }

need_shellcheck() {
  has shellcheck || from_conda shellcheck shellcheck || from_apt shellcheck
}

need_firefox() {
  [ -n "${FIREFOX:-}" ] || has firefox || has firefox-esr || from_apt firefox-esr ||
    from_conda firefox firefox || die "no Firefox: install it, or set FIREFOX to its path"
}

# The names are those that tests/browser/playwright.config.ts looks for.
need_chromium() {
  [ -n "${CHROMIUM:-}" ] || has chromium || has chromium-browser || has google-chrome ||
    from_apt chromium || {
    export PLAYWRIGHT_BROWSERS_PATH=$tools/browsers
    npx playwright install --only-shell chromium ||
      die "no browser: install Chromium, or set CHROMIUM to the path of Chrome or Chromium"
  }
}
