#!/usr/bin/env bash
# An annotated tour on a throw-away server. `make demo` sets REDIS_SERVER and SIGN_MODULE.
set -euo pipefail

# shellcheck source=scripts/throwaway.sh
source "$(dirname "$0")/throwaway.sh"
start_server --loadmodule "$SIGN_MODULE"

note() { printf '\n# %s\n' "$1"; }
show() {
  echo "> $*"
  cli --no-raw "$@"
}

note "Existing data: days 0 to 28 were written with plain SETBIT."
for day in $(seq 0 28); do cli SETBIT sign:1001 "$day" 1 >/dev/null; done
show SIGN.HAS30 sign:1001
note "Check in on day 29. A double click changes nothing."
show SIGN.ADD sign:1001 29
show SIGN.ADD sign:1001 29
note "The streak, the longest run, and whether there are 30 in a row."
show SIGN.STREAK sign:1001 29
show SIGN.MAXRUN sign:1001
show SIGN.HAS30 sign:1001
note "Day 30 is not signed yet. GRACE keeps the streak alive until it is over."
show SIGN.STREAK sign:1001 30 GRACE
note "A sparse offset is refused before it allocates."
show SIGN.ADD sign:1001 100000000
show STRLEN sign:1001
