#!/usr/bin/env bash
# Prints the check-ins of $1 made-up users over the last $2 days, as CSV with Unix times. IDs start at 2.
# Each user joins on a random day and leaves on a later one. In between, a visit makes one on the next day more likely.
set -euo pipefail

awk -v users="$1" -v days="$2" -v now="$(date +%s)" 'BEGIN {
  srand(1)
  print "user_id,created_at"
  for (user = 2; user < users + 2; user++) {
    joined = int((days + 60) * rand() ^ 1.3)
    left = joined - int(2 + 420 * rand() ^ 3)
    habit = 0.1 + 0.9 * rand()
    came = 1
    for (ago = joined; ago >= 0 && ago > left; ago--) {
      is_weekend = (int(now / 86400) - ago + 3) % 7 >= 5
      came = rand() < (came ? habit ^ 0.25 : habit / 2) * (is_weekend ? 0.9 : 1)
      if (came && ago < days) printf "%d,%d\n", user, now - ago * 86400
    }
  }
}'
