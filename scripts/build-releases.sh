#!/usr/bin/env bash
# Builds each commit in tests/releases.txt from git history. Its module and Makefile go to $1/COMMIT, and stay there.
set -euo pipefail

releases=$1
sources=$(mktemp -d)
trap 'rm -rf "$sources"' EXIT

grep '^[0-9a-f]' tests/releases.txt | while read -r commit; do
  [ ! -d "$releases/$commit" ] || continue
  if ! git cat-file -e "$commit^{commit}" 2>/dev/null; then
    echo "The release $commit is not in this clone's history; run git fetch --unshallow." >&2
    exit 1
  fi
  # The sources go outside the checkout, where Cargo can't take them for a part of this project.
  git archive --prefix="$commit/" "$commit" | tar -xf - -C "$sources"
  (cd "$sources/$commit" && cargo build --release --locked --target-dir "$releases/build")
  mkdir -p "$releases/partial"
  cp "$releases"/build/release/libredis_sign.* "$sources/$commit/Makefile" "$releases/partial"
  mv "$releases/partial" "$releases/$commit"
done
