#!/usr/bin/env bash
# Prints the path of the server $1. If $1 is name=version, the server is first installed from conda-forge.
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
