"""A check-in and a reward with redis-py. Usage: checkin.py URL [--cluster]"""

import sys
import uuid
from datetime import datetime
from zoneinfo import ZoneInfo

from redis import Redis, RedisCluster, ResponseError

ZONE = "Asia/Shanghai"

connect = RedisCluster.from_url if "--cluster" in sys.argv else Redis.from_url
client = connect(sys.argv[1], protocol=3, decode_responses=True)

# One reading of the clock gives both the day and the key names, so they agree at midnight.
today = datetime.now(ZoneInfo(ZONE)).date()
timeline, wall = f"sign:{{b7}}:1001:{today:%Y}", f"sign:{{b7}}:all:{today:%Y%m%d}"

reply = client.execute_command(
    "SIGN.CHECKIN", timeline, str(today), "TZ", ZONE, "WALL", wall, 1001, "WATERMARK", 1_000_000
)
print(f"added {reply['added']}, streak {reply['streak']}")

claim = client.execute_command("SIGN.CLAIM", timeline, "claims:{b7}:1001", 1, str(today), "TOKEN", str(uuid.uuid4()))
print("reward", "granted" if claim in (1, 2) else "not granted")

print("active", client.execute_command("SIGN.COHORT", 1, wall, "ANY"))

try:
    client.execute_command("SIGN.ADD", wall, 2492506210)
except ResponseError as error:
    print("refused", str(error).split()[0])
