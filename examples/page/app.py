"""The check-in page of docs/tutorial.md. It has no login, so whoever opens /7 is user 7."""

import os
import uuid
from calendar import monthrange
from datetime import date, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from flask import Flask, abort, redirect, render_template, request
from redis import Redis, ResponseError
from werkzeug import Response

ZONE = "Asia/Shanghai"
HIGHEST_USER = 1_000_000
COINS = {"1:every": 10, "7:every": 50, "30": 500}
MAKEUP_DAYS = 7
USER = f"/<int(max={HIGHEST_USER}):user>"

app = Flask(__name__)
redis: Any = Redis.from_url(os.environ.get("REDIS_URL", "redis://127.0.0.1"), protocol=3, decode_responses=True)


def sign(command: str, user: int, *words: object) -> Any:
    habit = ["LEDGER", f"ledger:{user}", "SINCE", "2026-01-01", "TZ", ZONE, "GRACE"]
    habit += ["EARN", "7", "2", "REWARDS", ",".join(COINS)]
    return redis.execute_command(f"SIGN.{command}", f"sign:{user}", *map(str, words), *habit)


def pay(user: int, reply: dict[str, Any]) -> None:
    """Pays a write's grants. The earlier ones are paid again, in case the call before failed on its way here."""
    for grant in reply["rewards"] + reply["earlier_rewards"]:
        # This stands for a row in your own database, with the user and the grant as its unique key.
        redis.hsetnx(f"coins:{user}", grant, COINS[grant.split("@")[0]])


def today() -> date:
    """Today in ZONE. Call it once for each request, so that the day and the key names agree even at midnight."""
    return datetime.now(ZoneInfo(ZONE)).date()


def wall(day: date) -> str:
    return f"sign:all:{day:%Y%m%d}"


def board(day: date) -> str:
    return f"board:{day:%Y%m%d}"


def check_in(user: int, day: date) -> None:
    reply = sign("CHECKIN", user, day, "WALL", wall(day), user, "WATERMARK", HIGHEST_USER, "RANK", board(day), user)
    pay(user, reply)


@app.errorhandler(ResponseError)
def refused(error: ResponseError) -> Response:
    return Response(f"Redis refused that: {error}", 400, mimetype="text/plain")


@app.get("/")
def home() -> Response:
    return redirect("/7")


@app.get(USER)
def page(user: int) -> str:
    day = today()
    first, last = day.replace(day=1), day.replace(day=monthrange(day.year, day.month)[1])
    # Early in a month, the days that can be made up begin in the month before.
    start = min(first, day - timedelta(MAKEUP_DAYS))
    letters = sign("CALENDAR", user, "FROM", start, "TO", last)
    payments = redis.hgetall(f"coins:{user}")
    return render_template(
        "page.html",
        user=user,
        today=day,
        card=sign("STATS", user, day),
        calendar=[(start + timedelta(n), letter) for n, letter in enumerate(letters)],
        makeup_days=MAKEUP_DAYS,
        prizes=[COINS["1:every"]] * 6 + [COINS["1:every"] + COINS["7:every"]],
        coins=sum(map(int, payments.values())),
        is_paid=f"1:every@{day}" in payments,
        leaders=redis.zrange(board(day), 0, 4, desc=True, withscores=True),
        order_id=uuid.uuid4(),
    )


@app.post(f"{USER}/checkin")
def button(user: int) -> Response:
    check_in(user, today())
    return redirect(f"/{user}")


@app.post(f"{USER}/makeup")
def make_up(user: int) -> Response:
    day, missed = today(), request.form.get("day", type=date.fromisoformat) or abort(400, "day must be YYYY-MM-DD")
    on_wall = ["WALL", wall(missed), user, "WATERMARK", HIGHEST_USER]
    reply = sign("MAKEUP", user, missed, "WITHIN", MAKEUP_DAYS, "ON", day, "CARD", *on_wall)
    pay(user, reply)
    if reply["status"] not in ("added", "signed"):
        abort(409, "You have no card." if reply["status"] == "cards" else "That day can't be made up.")
    if sign("GET", user, day):
        check_in(user, day)  # Repeating today's check-in raises the score to the longer streak.
    return redirect(f"/{user}")


@app.post(f"{USER}/card")
def get_card(user: int) -> Response:
    redis.hincrby(f"ledger:{user}", "cards", 1)
    return redirect(f"/{user}")


@app.post(f"{USER}/freeze")
def get_freeze(user: int) -> Response:
    reply = sign("FREEZE", user, 1, "MAX", 2, "TOKEN", request.form["order_id"])
    pay(user, reply)
    if reply["added"] == 0:
        abort(409, "You hold two already.")
    return redirect(f"/{user}")


@app.cli.command()
def remind() -> None:
    """Lists the users who signed yesterday and not yet today. Also drops yesterday's leaderboard."""
    day, cursor = today(), 0
    redis.unlink(board(day - timedelta(1)))
    who = [1, wall(day - timedelta(1)), "ANY", "EXCEPT", 1, wall(day), "MISSINGOK"]
    while True:
        cursor, users = redis.execute_command("SIGN.MEMBERS", cursor, *who)
        for user in users:
            print(f"User {user}: check in to keep your streak of {sign('STREAK', user, day)}")
        if int(cursor) == 0:
            break
