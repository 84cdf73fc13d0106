"""The button, the card, a make-up and a claim with redis-py. Usage: checkin.py URL [--cluster] [--resp2]"""

import sys
import uuid
from typing import Any

from redis import Redis, RedisCluster, ResponseError

DAYS, LEDGER = "sign:{1001}", "ledger:{1001}"
# The clauses that every call about this habit ends with.
HABIT = ["SINCE", "2026-01-01", "TZ", "Asia/Shanghai", "GRACE", "LEDGER", LEDGER]
HABIT += ["EARN", "7", "2", "REWARDS", "1:every,7:every,30"]

# The cluster client learns from the server where each command has its keys.
connect = RedisCluster.from_url if "--cluster" in sys.argv else Redis.from_url
client = connect(sys.argv[1], protocol=2 if "--resp2" in sys.argv else 3, decode_responses=True)


def call(command: str, key: str, *words: str | int) -> Any:
    reply = client.execute_command(command, key, *words, *HABIT)
    # A map arrives as a dict in RESP3, and in RESP2 as a list of names and values.
    return dict(zip(reply[::2], reply[1::2], strict=True)) if isinstance(reply, list) else reply


def claim(days: int, token: uuid.UUID) -> str:
    """Claims a streak's reward. On a retry, pass the same token."""
    reply = call("SIGN.CLAIM", DAYS, LEDGER, days, "TOKEN", str(token))
    if reply is None:
        return "not earned"
    return "claimed before" if reply == 0 else "granted"


checkin = call("SIGN.CHECKIN", DAYS)
print(f"check-in: added {checkin['added']}, streak {checkin['streak']}, freezes {checkin['freezes']}")
# Pay each grant of both lists, with the user and the grant as the payment's unique key.
print(f"rewards: [{','.join(checkin['rewards'])}], earlier: [{','.join(checkin['earlier_rewards'])}]")

card = call("SIGN.STATS", DAYS)
print(f"card: signed {card['signed']}, {card['count']} in all")

makeup = call("SIGN.MAKEUP", DAYS, "YESTERDAY", "WITHIN", 7)
print(f"make-up: {makeup['status']}, streak {makeup['streak']}")

print(f"2-day reward: {claim(2, uuid.uuid4())}")
print(f"100-day reward: {claim(100, uuid.uuid4())}")

try:
    call("SIGN.ADD", DAYS, 2492506210)
except ResponseError as error:
    print(f"a hashed ID as a day: {str(error).split()[0]}")
