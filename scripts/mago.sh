#!/usr/bin/env bash
# Runs Mago, a type checker for PHP, which is built from its crate the first time.
set -euo pipefail

version=1.29.0
prefix=${XDG_CACHE_HOME:-$HOME/.cache}/redis-sign/mago-$version
if [ ! -x "$prefix/bin/mago" ]; then
  # Mago has only one small file to check, so a debug build saves more time than it costs.
  CARGO_PROFILE_DEV_DEBUG=0 cargo install --quiet --locked --debug --root "$prefix" "mago@$version"
fi
MAGO_LOG=warn exec "$prefix/bin/mago" "$@"
