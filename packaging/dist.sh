#!/usr/bin/env bash
# Builds the archive in dist/, and where there is dpkg, the Debian package.
set -euo pipefail
cd "$(dirname "$0")/.."
umask 022

version=$(sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
host=$(rustc -vV | sed -n 's/^host: //p')
suffix=$([ "$(uname -s)" = Darwin ] && echo dylib || echo so)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
scripts/setup.sh shasum
mkdir -p dist
built=$(packaging/build.sh)
notices=$stage/THIRD-PARTY-NOTICES
packaging/notices.sh "$host" "$notices"

copy_docs() {
  tar -cf - --exclude node_modules --exclude __pycache__ --exclude target --exclude '.*' README*.md CHANGELOG.md docs examples | tar -xf - -C "$1"
}

add_checksum() { (cd dist && shasum -a 256 "$1" | tee "$1.sha256"); }

make_archive() {
  local name=redis-sign-$version-$host shell
  mkdir -p "$stage/$name/completions"
  cp "$built/libredis_sign.$suffix" "$built/sign-cli" redis-sign.conf LICENSE "$notices" "$stage/$name"
  "$built/sign-cli" man "$stage/$name/man"
  for shell in bash fish zsh; do
    "$built/sign-cli" completions $shell >"$stage/$name/completions/sign-cli.$shell"
  done
  copy_docs "$stage/$name"
  # TAR_OPTIONS makes root the owner of the files. Only GNU tar reads it.
  TAR_OPTIONS='--owner=0 --group=0' tar -czf "dist/$name.tar.gz" -C "$stage" "$name"
  add_checksum "$name.tar.gz"
}

make_deb() {
  local root=$stage/deb docs=$stage/deb/usr/share/doc/redis-sign architecture
  architecture=$(dpkg --print-architecture)
  make --silent install-files BUILT="$built" DESTDIR="$root" PREFIX=/usr
  mv "$root/usr/share/zsh/site-functions" "$root/usr/share/zsh/vendor-completions"
  { cat LICENSE; printf '\nThe notices of the crates that are linked in are in THIRD-PARTY-NOTICES, in this folder.\n'; } >"$docs/copyright"
  cp "$notices" "$docs"
  copy_docs "$docs"
  sed -e "s/@VERSION@/$version/; s/@DATE@/$(date -R)/" \
    -e "s/@MAINTAINER@/$(sed -n 's/^Maintainer: //p' packaging/control)/" packaging/changelog >"$docs/changelog"
  gzip -9n "$docs/changelog" "$root"/usr/share/man/man1/*
  mkdir "$root/DEBIAN"
  cp packaging/prerm "$root/DEBIAN"
  sed -e "s/@VERSION@/$version/; s/@ARCHITECTURE@/$architecture/" \
    -e "s/@KIBIBYTES@/$(du -sk "$root/usr" | cut -f1)/" packaging/control >"$root/DEBIAN/control"
  # Ubuntu's dpkg would use zstd, which Debian 11's dpkg can't read.
  dpkg-deb --root-owner-group -Zxz --build "$root" "dist/redis-sign_${version}_$architecture.deb" >/dev/null
  add_checksum "redis-sign_${version}_$architecture.deb"
}

make_archive
if [[ $host = *-linux-gnu ]] && command -v dpkg-deb >/dev/null; then
  make_deb
else
  echo "This system has no dpkg, so no Debian package was built." >&2
fi
