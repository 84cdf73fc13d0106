#!/usr/bin/env bash
# Lists the 20 largest sparse bitmaps on a live server, as bytes, set bits and key. It only reads, a key at a time.
# Usage: find-sparse.sh PATTERN [redis-cli options]. In a cluster, run it against each primary.
set -euo pipefail

pattern=${1:?usage: find-sparse.sh PATTERN [redis-cli options]}
shift
keys=$(mktemp)
trap 'rm -f "$keys"' EXIT

# Names are listed quoted, as redis-cli also reads them, so they may hold any bytes.
redis-cli "$@" --no-raw --scan --pattern "$pattern" >"$keys"
sed 's/^/SIGN.INSPECT /' "$keys" | redis-cli "$@" --csv | paste - "$keys" | awk -F '\t' '
  $1 ~ /^ERROR,"WRONGTYPE/ { next }
  $1 !~ /^"bytes"/ { print "could not inspect " $2 ": " $1 >"/dev/stderr"; exit 1 }
  $1 ~ /"sparse",1(,|$)/ { split($1, field, ","); print field[2] "\t" field[4] "\t" $2 }
' | sort -u | sort -rn | sed -n 1,20p
