#!/usr/bin/env bash
# Writes to $2 the licence notices of the crates that a build for the target $1 links.
set -euo pipefail
cd "$(dirname "$0")/.."

version=0.9.3
root=${XDG_CACHE_HOME:-$HOME/.cache}/redis-sign/cargo-about-$version
if [ ! -x "$root/bin/cargo-about" ]; then
  echo "Building cargo-about in $root" >&2
  CARGO_PROFILE_RELEASE_LTO=false cargo install --quiet --locked --features cli --root "$root" "cargo-about@$version"
fi
cargo fetch --quiet --locked
# --frozen keeps cargo-about offline, so it takes each licence text from the crate itself.
"$root/bin/cargo-about" generate --workspace --frozen --fail --target "$1" --config packaging/about.toml \
  --output-file "$2" packaging/notices.hbs
