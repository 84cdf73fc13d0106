#!/usr/bin/env bash
# Prints the program for a server. One given as name=version is first installed from conda-forge.
set -euo pipefail

if [[ $1 != *=* ]]; then
  echo "$1"
  exit
fi
if ! prefix=$("$(dirname "$0")/conda.sh" "$1"); then
  echo "You can name servers of your own in REDIS_SERVER, OTHER_SERVERS and BENCH_SERVERS." >&2
  exit 1
fi
echo "$prefix/bin/${1%%=*}"
