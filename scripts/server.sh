#!/usr/bin/env bash
# Prints the program for a server. One given as name=version is first installed from conda-forge.
set -euo pipefail

if [[ $1 != *=* ]]; then
  echo "$1"
  exit
fi
prefix=${XDG_CACHE_HOME:-$HOME/.cache}/redis-sign/${1/=/-}
program=$prefix/bin/${1%%=*}
if [ ! -x "$program" ]; then
  if ! command -v micromamba >/dev/null; then
    echo "Installing $1 needs micromamba; or name your own server in REDIS_SERVER, OTHER_SERVERS and BENCH_SERVERS." >&2
    exit 1
  fi
  echo "Installing $1 from conda-forge into $prefix" >&2
  micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "$1" >&2
fi
echo "$program"
