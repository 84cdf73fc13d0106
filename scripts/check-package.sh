#!/usr/bin/env bash
# Outside the checkout, the archive in dist/ and an install from a fresh clone must each load and answer.
set -euo pipefail

archive=$1
dir=$(mktemp -d)
trap 'rm -rf "$dir"' EXIT
# shellcheck source=scripts/throwaway.sh
source "$(dirname "$0")/throwaway.sh"

# Starts a server from the sample configuration $1, with every setting in it switched on, and the module $2.
answers() (
  sed -e 's/^# \(sign\.\)/\1/' -e "s|^loadmodule .*|loadmodule \"$2\"|" "$1" >"$dir/redis.conf"
  start_server "$dir/redis.conf"
  [ "$(cli SIGN.ADD s:2024 2024-12-31) $(cli SIGN.STREAK s:2025 2025-01-01 GRACE)" = "1 1" ]
  [[ $(cli SETBIT sign:all:1 4000000000 1) == SPARSE* ]]
  [ "$(cli CONFIG GET 'sign.*' | grep -c '^sign\.')" = "$(grep -c '^sign\.' "$dir/redis.conf")" ]
  echo "$2 loads and answers"
)

(cd "$(dirname "$archive")" && shasum -a 256 -c "$(basename "$archive").sha256")
tar -xzf "$archive" -C "$dir"
unpacked=$dir/$(basename "$archive" .tar.gz)
[ -s "$unpacked/README.md" ]
[ -s "$unpacked/LICENSE" ]
answers "$unpacked/redis-sign.conf" "$unpacked"/libredis_sign.*

git clone --quiet "file://$PWD" "$dir/clone"
env -u MAKEFLAGS -u CARGO_TARGET_DIR make -C "$dir/clone" install DESTDIR="$dir/root" PREFIX=/opt/sign
answers "$dir/root/opt/sign/share/doc/redis-sign/redis-sign.conf" "$dir"/root/opt/sign/lib/redis/modules/libredis_sign.*
