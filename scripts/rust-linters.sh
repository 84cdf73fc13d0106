#!/usr/bin/env bash
# Prints a PATH on which cargo has clippy and rustfmt, and installs them if this machine lacks either.
set -euo pipefail

has_both() { cargo clippy --version >/dev/null 2>&1 && cargo fmt --version >/dev/null 2>&1; }

if has_both || { command -v rustup >/dev/null && rustup component add clippy rustfmt >&2 && has_both; }; then
  echo "$PATH"
  exit
fi
# Clippy works only with the compiler that it was built with, so a whole toolchain goes first on the PATH.
prefix=$("$(dirname "$0")/conda.sh" rust=1.95)
echo "$prefix/bin:$PATH"
