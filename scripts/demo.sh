#!/usr/bin/env bash
# An annotated tour on a throw-away server. `make demo` sets REDIS_SERVER, SIGN_MODULE and SIGN_CLI.
# The report's page is written to $1.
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

now=$(date +%s)
days_ago() { date -u -d "@$((now - $1 * 86400))" +%F 2>/dev/null || date -u -r $((now - $1 * 86400)) +%F; }
tool() { "$SIGN_CLI" --url "unix://$server_dir/socket" "$@"; }
show_tool() {
  echo "\$ sign-cli $*"
  tool "$@"
}
timelines=(--layout 'made-up:{*}' --since 2020-01-01)
walls=(--walls made-up:all:%Y%m%d)
rules=(LEDGER 'made-up:ledger:{1}' EXCUSE "$(days_ago 44)..$(days_ago 41)")

note "From here on all users are MADE UP. sign-cli imports half a year of 3,000 of them."
"$(dirname "$0")/made-up-checkins.sh" 3000 180 | show_tool import "${timelines[@]}" "${walls[@]}" --tz UTC -

note "Made-up user 1 checks in on most days, earns a freeze now and then, and makes up some missed days."
for ago in $(seq 365 -1 0); do
  day=$(days_ago "$ago")
  on_timeline="SINCE 2020-01-01 ${rules[*]}"
  if ((ago % 19 != 7 && ago % 61 != 25 && (ago < 41 || ago > 44) && (ago < 200 || ago > 212))); then
    echo "SIGN.CHECKIN made-up:{1} $day $on_timeline"
  fi
  if ((ago % 40 == 0)); then echo "SIGN.FREEZE made-up:{1} 1 $day $on_timeline"; fi
  if ((ago % 61 == 24)); then echo "SIGN.MAKEUP made-up:{1} $(days_ago $((ago + 1))) WITHIN 7 ON $day $on_timeline"; fi
done | cli >/dev/null
show_tool show "${timelines[@]}" --from "$(days_ago 362)" 1 -- GRACE "${rules[@]}"

note "A report on the made-up users."
show_tool report "${walls[@]}" --from "$(days_ago 69)"
tool report "${walls[@]}" --from "$(days_ago 90)" --format html >"$1"
note "With --format html it is a page with charts: $1"
