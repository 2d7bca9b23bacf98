# shellcheck shell=bash
# Finds or installs the tools, and moves to the project's root. The other scripts source it.
# What is already installed wins, then conda-forge, then the makers' own builds, and last the source.
# Tools go to the user's cache folder, so a second clone reuses them.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

tools="${XDG_CACHE_HOME:-$HOME/.cache}/fabricscope"
rust_version=1.96.0
trunk_version=0.21.14
wasm=wasm32-unknown-unknown

has() { command -v "$1" >/dev/null 2>&1; }
say() { printf '==> %s\n' "$*" >&2; }
fail() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

# from_conda FOLDER PACKAGE...: puts the packages on PATH, or fails where there is no conda.
from_conda() {
  local folder="$tools/$1" manager
  shift
  if [ ! -e "$folder/.complete" ]; then
    manager=$(command -v micromamba || command -v mamba || command -v conda) || return 1
    say "Installing $* from conda-forge into $folder"
    rm -rf "$folder"
    "$manager" create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge "$@" >&2 || return 1
    touch "$folder/.complete"
  fi
  PATH="$folder/bin:$PATH"
}

# from_apt PACKAGE...: only as root, so that no script asks for a password.
from_apt() {
  [ "$(id -u)" = 0 ] && has apt-get || return 1
  say "Installing $* with apt-get"
  { apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$@"; } >/dev/null
}

# platform LIBC: this machine, as the names of prebuilt archives give it.
platform() {
  case "$(uname -s)" in
    Darwin) echo "$(uname -m | sed s/arm64/aarch64/)-apple-darwin" ;;
    *) echo "$(uname -m)-unknown-linux-$1" ;;
  esac
}

# from_release FOLDER PROGRAM ARCHIVE: takes the makers' own build from GitHub, or from the mirror in $RELEASES_URL.
# It fails where that cannot be reached, or does not run here.
from_release() {
  local folder="$tools/$1" program
  if [ ! -x "$folder/bin/$2" ]; then
    rm -rf "$folder"
    mkdir -p "$folder/unpacked"
    curl --fail --silent --location --connect-timeout 5 "${RELEASES_URL:-https://github.com}/$3.tar.gz" |
      tar -xz -C "$folder/unpacked" 2>/dev/null || return 1
    program=$(find "$folder/unpacked" -type f -name "$2")
    "$program" --version >/dev/null 2>&1 || return 1
    say "Installed a prebuilt $2 into $folder"
    mv "$(dirname "$program")" "$folder/bin"
  fi
  PATH="$folder/bin:$PATH"
}

# from_cargo CRATE VERSION PROGRAM: unoptimised, since these tools run for seconds and compile for minutes.
from_cargo() {
  local folder="$tools/$1-$2"
  if [ ! -x "$folder/bin/$3" ]; then
    say "No prebuilt $3 could be had, so $1 $2 is compiled into $folder"
    CARGO_PROFILE_RELEASE_OPT_LEVEL=0 cargo install "$1" --version "$2" --root "$folder" --quiet >&2
  fi
  PATH="$folder/bin:$PATH"
}

# from_pip FOLDER PACKAGE...: puts the packages' programs on PATH, after all others.
from_pip() {
  local folder="$tools/$1"
  shift
  if [ ! -e "$folder/.complete" ]; then
    say "Installing $* from PyPI into $folder"
    python3 -m venv --clear "$folder" && "$folder/bin/pip" install --quiet --disable-pip-version-check "$@" >&2 || return 1
    touch "$folder/.complete"
  fi
  PATH="$PATH:$folder/bin"
}

has_wasm_target() { has rustc && [ -d "$(rustc --print target-libdir --target "$wasm" 2>/dev/null)" ]; }

need_rust() {
  if ! has_wasm_target && ! from_conda "rust-$rust_version" "rust=$rust_version" "rust-std-$wasm=$rust_version"; then
    has rustup || fail "Rust is missing: install it from https://rustup.rs and run this again."
    say "Adding the $wasm target with rustup"
    rustup target add "$wasm"
  fi
  cargo fetch --locked --quiet
}

need_trunk() {
  has trunk || from_conda "trunk-$trunk_version" "trunk=$trunk_version" binaryen ||
    from_release "trunk-$trunk_version" trunk "trunk-rs/trunk/releases/download/v$trunk_version/trunk-$(platform gnu)" ||
    from_cargo trunk "$trunk_version" trunk
  has wasm-opt || from_conda binaryen binaryen || true
  # Trunk fetches wasm-opt itself where there is none, and otherwise has no need of the network.
  if has wasm-opt; then export TRUNK_OFFLINE=true; else say "Trunk will download wasm-opt when it needs it"; fi
  export TRUNK_SKIP_VERSION_CHECK=true
}

# The program and the crate must be of one version.
need_bindgen() {
  local version archive
  version=$(sed -n '/^name = "wasm-bindgen"$/{n;s/^version = "\(.*\)"/\1/p;}' Cargo.lock)
  if [ "$(wasm-bindgen --version 2>/dev/null)" = "wasm-bindgen $version" ] && has wasm-bindgen-test-runner; then return; fi
  archive="wasm-bindgen/wasm-bindgen/releases/download/$version/wasm-bindgen-$version-$(platform musl)"
  from_release "wasm-bindgen-cli-$version" wasm-bindgen "$archive" || from_cargo wasm-bindgen-cli "$version" wasm-bindgen
}

need_build_tools() {
  need_rust
  need_trunk
  need_bindgen
}

find_chromium() { command -v chromium || command -v chromium-browser || command -v google-chrome; }

need_test_tools() {
  if ! cargo clippy --version >/dev/null 2>&1 || ! cargo fmt --version >/dev/null 2>&1; then
    say "Adding clippy and rustfmt with rustup"
    rustup component add clippy rustfmt
  fi
  has shellcheck || from_apt shellcheck || from_conda shellcheck shellcheck ||
    fail "ShellCheck is missing: sudo apt-get install shellcheck, or brew install shellcheck."
  { has ruff && has mypy; } || from_pip python-lint ruff mypy || from_conda python-lint ruff mypy ||
    fail "Ruff and mypy are missing: pip install ruff mypy."
  need_browser
  need_firefox
}

need_docs_tools() {
  has git || from_apt git || from_conda git git || fail "Git is missing: sudo apt-get install git."
  has mdbook || from_conda mdbook mdbook || from_cargo mdbook 0.4.52 mdbook
}

find_firefox() { command -v firefox-esr || command -v firefox; }

need_firefox() {
  [ -n "${FIREFOX:-$(find_firefox)}" ] || from_apt firefox-esr ||
    say "Firefox is missing, so its journey is skipped: sudo apt-get install firefox-esr, or set FIREFOX."
  FIREFOX="${FIREFOX:-$(find_firefox || true)}"
  export FIREFOX
}

need_browser() {
  has npm || from_conda nodejs nodejs || fail "Node.js 20 or later is missing: install it from https://nodejs.org."
  if [ -z "${CHROMIUM:-$(find_chromium)}" ] || ! has "${CHROMEDRIVER:-chromedriver}"; then
    from_apt chromium chromium-driver ||
      fail "Chromium is missing: sudo apt-get install chromium chromium-driver, or set CHROMIUM and CHROMEDRIVER."
  fi
  CHROMIUM="${CHROMIUM:-$(find_chromium)}"
  CHROMEDRIVER=$(command -v "${CHROMEDRIVER:-chromedriver}")
  export CHROMIUM CHROMEDRIVER
  if ! cmp -s package-lock.json node_modules/.installed-lock.json; then
    say "Installing the browser-test packages with npm"
    npm ci --no-audit --no-fund >&2
    cp package-lock.json node_modules/.installed-lock.json
  fi
}
