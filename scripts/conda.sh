#!/usr/bin/env bash
# Installs the conda-forge packages given as name=version, unless they are installed already, and prints their folder.
set -euo pipefail

prefix=${XDG_CACHE_HOME:-$HOME/.cache}/redis-sign/${1/=/-}
for package in "$@"; do
  compgen -G "$prefix/conda-meta/${package/=/-}*.json" >/dev/null && continue
  if ! command -v micromamba >/dev/null; then
    echo "Installing $package needs micromamba." >&2
    exit 1
  fi
  echo "Installing $* from conda-forge into $prefix" >&2
  micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "$@" >&2
done
echo "$prefix"
