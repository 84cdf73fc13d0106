#!/usr/bin/env bash
# Prints the folder of the conda-forge package $1, given as name=version. It is installed unless the program $2 is there.
set -euo pipefail

prefix=${XDG_CACHE_HOME:-$HOME/.cache}/redis-sign/${1/=/-}
if [ ! -x "$prefix/bin/$2" ]; then
  if ! command -v micromamba >/dev/null; then
    echo "Installing $1 needs micromamba." >&2
    exit 1
  fi
  echo "Installing $1 from conda-forge into $prefix" >&2
  micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "$1" >&2
fi
echo "$prefix"
