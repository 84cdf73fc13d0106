#!/usr/bin/env bash
# Builds the archive in dist/, and where there is dpkg, the Debian package. $1 is cargo's target folder.
set -euo pipefail
cd "$(dirname "$0")/.."
umask 022

oldest_glibc=2.28
version=$(sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
host=$(rustc -vV | sed -n 's/^host: //p')
suffix=$([ "$(uname -s)" = Darwin ] && echo dylib || echo so)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
scripts/setup.sh compiler libclang shasum
mkdir -p dist

if [[ $host = *-linux-gnu ]]; then
  # A program needs the glibc that it was linked with. Zig's linker carries the symbols of every version.
  scripts/setup.sh venv
  # Inside the checkout, Zig would give bindgen relative paths to its headers, which then aren't found.
  zig=${XDG_CACHE_HOME:-$HOME/.cache}/redis-sign/zig
  python3 -m venv "$zig"
  "$zig/bin/pip" install --quiet --disable-pip-version-check -r packaging/requirements.txt
  PATH=$zig/bin:$PATH cargo zigbuild --release --locked --target "$host.$oldest_glibc"
  built=$1/$host/release
  owned_by_root=(--owner=0 --group=0)
else
  cargo build --release --locked
  built=$1/release
fi

copy_docs() {
  tar -cf - --exclude node_modules --exclude __pycache__ --exclude target --exclude '.*' README*.md docs examples | tar -xf - -C "$1"
}

add_checksum() { (cd dist && shasum -a 256 "$1" | tee "$1.sha256"); }

make_archive() {
  local name=redis-sign-$version-$host shell
  mkdir -p "$stage/$name/completions"
  cp "$built/libredis_sign.$suffix" "$built/sign-cli" redis-sign.conf LICENSE "$stage/$name"
  for shell in bash fish zsh; do
    "$built/sign-cli" completions $shell >"$stage/$name/completions/sign-cli.$shell"
  done
  copy_docs "$stage/$name"
  tar -czf "dist/$name.tar.gz" ${owned_by_root[@]+"${owned_by_root[@]}"} -C "$stage" "$name"
  add_checksum "$name.tar.gz"
}

make_deb() {
  local root=$stage/deb architecture
  architecture=$(dpkg --print-architecture)
  make --silent install-files BUILT="$built" DESTDIR="$root" PREFIX=/usr
  mv "$root/usr/share/zsh/site-functions" "$root/usr/share/zsh/vendor-completions"
  cp LICENSE "$root/usr/share/doc/redis-sign/copyright"
  copy_docs "$root/usr/share/doc/redis-sign"
  mkdir "$root/DEBIAN"
  cp packaging/prerm "$root/DEBIAN"
  sed -e "s/@VERSION@/$version/; s/@ARCHITECTURE@/$architecture/; s/@GLIBC@/$oldest_glibc/" \
    -e "s/@KIBIBYTES@/$(du -sk "$root/usr" | cut -f1)/" packaging/control >"$root/DEBIAN/control"
  # Ubuntu's dpkg would use zstd, which that of Debian 11 can't read.
  dpkg-deb --root-owner-group -Zxz --build "$root" "dist/redis-sign_${version}_$architecture.deb" >/dev/null
  add_checksum "redis-sign_${version}_$architecture.deb"
}

make_archive
if [[ $host = *-linux-gnu ]] && command -v dpkg-deb >/dev/null; then
  make_deb
else
  echo "This system has no dpkg, so no Debian package was built." >&2
fi
