#!/usr/bin/env bash
# Builds for the oldest system that is supported, and prints the folder of the results. The arguments go to cargo.
set -euo pipefail
cd "$(dirname "$0")/.."

target_dir=${CARGO_TARGET_DIR:-target}
host=$(rustc -vV | sed -n 's/^host: //p')
scripts/setup.sh compiler libclang >&2
if [[ $host != *-linux-gnu ]]; then
  cargo build --release --locked "$@"
  echo "$target_dir/release"
  exit
fi

# A program needs a glibc as new as the one that it was linked with. Zig's linker can link for an older one, here 2.28.
# Zig is installed outside the checkout. Inside, it would give bindgen relative paths to its headers, which aren't found.
zig=${XDG_CACHE_HOME:-$HOME/.cache}/redis-sign/zig
scripts/setup.sh venv >&2
python3 -m venv "$zig"
"$zig/bin/pip" install --quiet --disable-pip-version-check -r packaging/requirements.txt >&2
PATH=$zig/bin:$PATH cargo zigbuild --release --locked --target "$host.2.28" "$@"
echo "$target_dir/$host/release"
