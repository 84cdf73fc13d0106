#!/usr/bin/env bash
# Outside the checkout, the archive in dist/ and an install from a fresh clone must each load and answer, and so
# must the tool as `cargo install` builds it.
set -euo pipefail

archive=$1
dir=$(mktemp -d)
trap 'rm -rf "$dir"' EXIT
# shellcheck source=scripts/throwaway.sh
source "$(dirname "$0")/throwaway.sh"

# Starts a server from the sample configuration $1, with every setting in it switched on, and the module $2.
# The tool $3 must then find what was signed.
answers() (
  sed -e 's/^# \(sign\.\)/\1/' -e "s|^loadmodule .*|loadmodule \"$2\"|" "$1" >"$dir/redis.conf"
  start_server "$dir/redis.conf"
  [ "$(cli SIGN.ADD s:7:2024 2024-12-31) $(cli SIGN.STREAK s:7:2025 2025-01-01 GRACE)" = "1 1" ]
  [[ $(cli SETBIT sign:all:1 4000000000 1) == SPARSE* ]]
  [ "$(cli CONFIG GET 'sign.*' | grep -c '^sign\.')" = "$(grep -c '^sign\.' "$dir/redis.conf")" ]
  "$3" --url "unix://$server_dir/socket" show --layout 's:*:%Y' --to 2024-12-31 7 | grep -q 'Streak  *1 day'
  echo "$2 and $3 load and answer"
)

(cd "$(dirname "$archive")" && shasum -a 256 -c "$(basename "$archive").sha256")
tar -xzf "$archive" -C "$dir"
unpacked=$dir/$(basename "$archive" .tar.gz)
[ -s "$unpacked/README.md" ]
[ -s "$unpacked/LICENSE" ]
[ -s "$unpacked/completions/sign-cli.bash" ]
answers "$unpacked/redis-sign.conf" "$unpacked"/libredis_sign.* "$unpacked/sign-cli"

git clone --quiet "file://$PWD" "$dir/clone"
env -u MAKEFLAGS -u CARGO_TARGET_DIR make -C "$dir/clone" install DESTDIR="$dir/root" PREFIX=/opt/sign
prefix=$dir/root/opt/sign
[ -s "$prefix/share/zsh/site-functions/_sign-cli" ]
installed=("$prefix/share/doc/redis-sign/redis-sign.conf" "$prefix"/lib/redis/modules/libredis_sign.*)
answers "${installed[@]}" "$prefix/bin/sign-cli"

# The clone's build has most of the dependencies already.
(cd "$dir" && cargo install --quiet --locked --git "file://$dir/clone" --root "$dir/cargo" --target-dir "$dir/clone/target" sign-cli)
answers "${installed[@]}" "$dir/cargo/bin/sign-cli"
