#!/usr/bin/env bash
# An annotated tour on a throw-away server. `make demo` sets REDIS_SERVER, SIGN_MODULE and SIGN_CLI.
# The HTML report is written to the file $1.
set -euo pipefail

# shellcheck source=scripts/throwaway.sh
source "$(dirname "$0")/throwaway.sh"
start_server --enable-module-command local

note() { printf '\n# %s\n' "$1"; }
show() {
  echo "> $*"
  cli --no-raw "$@"
}

note "Load the module."
show MODULE LOAD "$SIGN_MODULE"
note "Existing data: plain SETBIT signed 2025-12-12 to 2026-01-09, in a key for each year."
for day in $(seq 345 364); do cli SETBIT sign:1001:2025 "$day" 1 >/dev/null; done
for day in $(seq 0 8); do cli SETBIT sign:1001:2026 "$day" 1 >/dev/null; done
show SIGN.HAS30 sign:1001:2026
note "Check in on January 10. A double click changes nothing."
show SIGN.ADD sign:1001:2026 2026-01-10
show SIGN.ADD sign:1001:2026 2026-01-10
note "The streak, the best streak of the year, and whether that reached 30. All go back past January 1."
show SIGN.STREAK sign:1001:2026 2026-01-10
show SIGN.MAXRUN sign:1001:2026
show SIGN.HAS30 sign:1001:2026
note "The guard refuses a hashed ID before it allocates."
show SIGN.ADD sign:all:20260110 4000000000
show EXISTS sign:all:20260110
note "January 11 is not signed yet. GRACE keeps the streak alive until it is over."
show SIGN.STREAK sign:1001:2026 2026-01-11 GRACE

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
