#!/usr/bin/env bash
# Tries each way to install, outside the checkout: the archive $1, also on the oldest glibc, the Debian package $2,
# `make install` from a fresh clone, and `cargo install`.
set -euo pipefail

archive=$1 deb=$2
dir=$(mktemp -d)
trap 'rm -rf "$dir"' EXIT
# shellcheck source=scripts/throwaway.sh
source scripts/throwaway.sh

# Starts a server from the sample configuration $1, with every setting in it switched on, and the module $2.
# Checks that the module answers and guards, and that the tool $3 can show a day that was signed.
answers() (
  sed -e 's/^# \(sign\.\)/\1/' -e "s|^loadmodule .*|loadmodule \"$2\"|" "$1" >"$dir/redis.conf"
  start_server "$dir/redis.conf"
  [ "$(cli SIGN.ADD s:7:2024 2024-12-31) $(cli SIGN.STREAK s:7:2025 2025-01-01 GRACE)" = "1 1" ]
  [[ $(cli SETBIT sign:all:1 4000000000 1) == SPARSE* ]]
  [ "$(cli CONFIG GET 'sign.*' | grep -c '^sign\.')" = "$(grep -c '^sign\.' "$dir/redis.conf")" ]
  "$3" --url "unix://$server_dir/socket" show --layout 's:*:%Y' --to 2024-12-31 7 | grep -q 'Streak  *1 day'
  echo "$2 and $3 load and answer"
)

# Checks that the notices in the file $1 name every crate that is linked.
has_notices() {
  cargo tree --locked --edges normal,no-proc-macro --prefix none --format '{p}' |
    sed -n 's/^\([^ ]*\) v\([^ ]*\)$/  \1 \2/p' | sort -u >"$dir/linked"
  grep -q '^  redis-module ' "$dir/linked"
  if grep -vxFf "$1" "$dir/linked"; then
    echo "$1 lacks those crates" >&2
    exit 1
  fi
}

for file in "$archive" "$deb"; do
  (cd "$(dirname "$file")" && shasum -a 256 -c "$(basename "$file").sha256")
done

tar -xzf "$archive" -C "$dir"
unpacked=$dir/$(basename "$archive" .tar.gz)
[ -s "$unpacked/README.md" ]
[ -s "$unpacked/LICENSE" ]
[ -s "$unpacked/CHANGELOG.md" ]
[ -s "$unpacked/completions/sign-cli.bash" ]
grep -q 'streak\\-column' "$unpacked/man/sign-cli-import.1"
has_notices "$unpacked/THIRD-PARTY-NOTICES"
answers "$unpacked/redis-sign.conf" "$unpacked"/libredis_sign.* "$unpacked/sign-cli"

# Makes a program $dir/$1 that runs $2 with the loader and the libraries of glibc 2.28, and none of this system's.
on_old_glibc() {
  local glibc libraries
  glibc=$(echo "$(scripts/conda.sh sysroot_linux-64=2.28)"/*/sysroot/lib64)
  libraries=$glibc:$(dirname "$2")/../lib
  printf '#!/bin/sh\nexec "%s/ld-2.28.so" --inhibit-cache --library-path "%s" "%s" "$@"\n' "$glibc" "$libraries" "$2" >"$dir/$1"
  chmod +x "$dir/$1"
}
# conda-forge's server runs on glibc 2.28, and Debian's doesn't.
on_old_glibc old-server "$(scripts/server.sh redis-server=8.8.0)"
on_old_glibc old-tool "$unpacked/sign-cli"
REDIS_SERVER=$dir/old-server answers "$unpacked/redis-sign.conf" "$unpacked"/libredis_sign.* "$dir/old-tool"

# A build linked by Zig has its own unwinder. Check that with it a panic still gives an error reply, and not a crash.
panicking=$(packaging/build.sh --package redis-sign --features panic-on-request)/libredis_sign.so
for program in "$REDIS_SERVER" "$dir/old-server" "$(scripts/server.sh valkey-server=9.1.0)"; do (
  REDIS_SERVER=$program start_server --loadmodule "$(realpath "$panicking")"
  for _ in {1..20}; do [[ $(cli SIGN.GET key PANIC) == "ERR internal error"* ]]; done
  cli INFO sign | grep -q '^sign_caught_panics:20'
  echo "$program outlives a panic"
); done

lintian --allow-root --fail-on error,warning "$deb"

# Install into a private root. Its only package is this system's libc, and its redis.conf already loads the module.
root=$dir/debian
mkdir -p "$root/var/lib/dpkg" "$root/etc/redis"
dpkg --status libc6 | grep -v '^Conffiles:\|^ /etc' >"$root/var/lib/dpkg/status"
echo 'loadmodule /usr/lib/redis/modules/libredis_sign.so' | tee "$dir/configured" >"$root/etc/redis/redis.conf"
private_dpkg() {
  PATH=$PATH:/usr/sbin:/sbin dpkg --root="$root" --log="$dir/dpkg.log" --force-not-root --force-script-chrootless "$@"
}
private_dpkg --install "$deb"
sample=$root/usr/share/doc/redis-sign/redis-sign.conf
module=$root$(sed -n 's/^loadmodule "\(.*\)"/\1/p' "$sample")
answers "$sample" "$module" "$root/usr/bin/sign-cli"
has_notices "$root/usr/share/doc/redis-sign/THIRD-PARTY-NOTICES"
for completions in bash-completion/completions/sign-cli fish/vendor_completions.d/sign-cli.fish zsh/vendor-completions/_sign-cli; do
  [ -s "$root/usr/share/$completions" ]
done
(
  start_server --loadmodule "$module"
  private_dpkg --install "$deb"
  private_dpkg --remove redis-sign 2>"$dir/warnings"
  [ "$(cli SIGN.ADD s:7:2024 2024-12-31)" = 1 ]
  echo "A running server outlives an upgrade and the removal"
)
grep -q "redis.conf loads the sign module" "$dir/warnings"
[ "$(find "$root" -type f -not -path "$root/var/lib/dpkg/*")" = "$root/etc/redis/redis.conf" ]
cmp "$dir/configured" "$root/etc/redis/redis.conf"

git clone --quiet "file://$PWD" "$dir/clone"
env -u MAKEFLAGS -u CARGO_TARGET_DIR make -C "$dir/clone" install DESTDIR="$dir/root" PREFIX=/opt/sign
prefix=$dir/root/opt/sign
[ -s "$prefix/share/zsh/site-functions/_sign-cli" ]
[ -s "$prefix/share/man/man1/sign-cli.1" ]
installed=("$prefix/share/doc/redis-sign/redis-sign.conf" "$prefix"/lib/redis/modules/libredis_sign.*)
answers "${installed[@]}" "$prefix/bin/sign-cli"

# Reuse the clone's target folder, where most of the dependencies are already built.
(cd "$dir" && cargo install --quiet --locked --git "file://$dir/clone" --root "$dir/cargo" --target-dir "$dir/clone/target" sign-cli)
answers "${installed[@]}" "$dir/cargo/bin/sign-cli"
