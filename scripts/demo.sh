#!/usr/bin/env bash
# An annotated tour on a throw-away server. `make demo` sets REDIS_SERVER and SIGN_MODULE.
set -euo pipefail

server=$(command -v "$REDIS_SERVER")
cli=${server%-server}-cli
[ -x "$cli" ] || cli=redis-cli
dir=$(mktemp -d)
# A socket in a private folder is local to this machine, and can't collide with a server that is running.
"$server" --port 0 --unixsocket "$dir/socket" --dir "$dir" --save '' --loadmodule "$SIGN_MODULE" >"$dir/log" &
pid=$!
trap 'kill $pid 2>/dev/null && wait $pid; rm -rf "$dir"' EXIT
until "$cli" -s "$dir/socket" PING >/dev/null 2>&1; do
  kill -0 $pid 2>/dev/null || { cat "$dir/log" >&2; exit 1; }
  sleep 0.05
done

note() { printf '\n# %s\n' "$1"; }
show() {
  echo "> $*"
  "$cli" -s "$dir/socket" --no-raw "$@"
}

note "Existing data: days 0 to 28 were written with plain SETBIT."
for day in $(seq 0 28); do "$cli" -s "$dir/socket" SETBIT sign:1001 "$day" 1 >/dev/null; done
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
