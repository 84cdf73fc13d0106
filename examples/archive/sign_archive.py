#!/usr/bin/env python3
"""Exports a period's timelines as user,date rows, or imports such rows. sign-cli does the work, and can do more."""

import argparse
import contextlib
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from urllib.parse import parse_qsl, quote, unquote, urlsplit

ROOT = Path(__file__).resolve().parent.parent.parent
FORWARDED = ["layout", "base", "user_column", "date_column", "date_format", "tz", "backslash", "max_id"]
#: The options of sign-cli for what redis-py reads from a URL.
TLS_OPTIONS = {"ssl_ca_certs": "--cacert", "ssl_certfile": "--cert", "ssl_keyfile": "--key"}
#: Pages may hold a billion users, which is more than sign-cli expects.
MAX_ID = 2**32 - 1


def parse_options() -> tuple[argparse.Namespace, list[str]]:
    """The options of this script, and any others, which go to sign-cli as they are."""
    common = argparse.ArgumentParser(add_help=False)
    common.add_argument("--url", required=True, help="the server or any node of a cluster, as redis://host:6379")
    common.add_argument("--layout", required=True, help="the key names, such as 'sign:{*}:%%Y'")
    common.add_argument("--base", help="the offset of a period's first day: 0 or 1")
    common.add_argument("--pages", action="store_true", help="the keys are history pages, and * is the page number")
    parser = argparse.ArgumentParser(description=__doc__)
    actions = parser.add_subparsers(dest="action", required=True)
    export = actions.add_parser("export", parents=[common], help="write CSV to standard output")
    export.add_argument("operand", metavar="period", help="a year or a month, such as 2025 or 2025-03")
    load = actions.add_parser("import", parents=[common], help="sign the days that a file lists")
    load.add_argument("operand", metavar="file", help="- for standard input")
    for option in ["--user-column", "--date-column", "--date-format", "--tz", "--encoding", "--backslash"]:
        load.add_argument(option, help="see sign-cli import --help")
    load.add_argument("--max-id", default=MAX_ID, help="the highest dense ID")
    return parser.parse_known_args()


def server_options(text: str) -> list[str]:
    """A URL as redis-py takes it, which may have settings after a ?. A password goes into the environment."""
    url = urlsplit(text)
    settings = dict(parse_qsl(url.query))
    login, _, host = url.netloc.rpartition("@")
    if password := unquote(url.password or "") or settings.get("password"):
        os.environ["REDISCLI_AUTH"] = password
    else:
        os.environ.pop("REDISCLI_AUTH", None)
    user = login.partition(":")[0] or quote(settings.get("username", ""))
    if url.scheme == "unix":
        return [f"--url=unix://{url.path}?db={settings.get('db', 0)}" + (f"&user={user}" if user else "")]
    options = [f"--url={url.scheme}://{user}@{host or 'localhost'}/{settings.get('db', url.path.strip('/'))}"]
    options += [f"{option}={settings[name]}" for name, option in TLS_OPTIONS.items() if name in settings]
    return options + ["--insecure"] * (settings.get("ssl_cert_reqs", "").lower() == "none")


def find_tool() -> str:
    """SIGN_CLI, the one of this archive or checkout, or the one on the PATH."""
    folders = [str(ROOT), str(ROOT / "target" / "release"), *os.get_exec_path()]
    tool = os.environ.get("SIGN_CLI") or shutil.which("sign-cli", path=os.pathsep.join(folders))
    return tool or sys.exit("stopped: sign-cli is not on the PATH; run `make build`, or name it in SIGN_CLI")


def import_recoded(command: list[str], path: str, encoding: str) -> int:
    """Python knows more encodings, and by more names, so the tool is given UTF-8."""
    source = sys.stdin.fileno() if path == "-" else path
    signal.signal(signal.SIGINT, lambda *_: None)
    with (
        open(source, encoding=encoding, errors="replace", newline="") as file,
        subprocess.Popen([*command, "-"], stdin=subprocess.PIPE, bufsize=0) as tool,
        contextlib.suppress(BrokenPipeError),
    ):
        while tool.stdin and (text := file.read(1 << 16)):
            tool.stdin.write(text.encode())
    return tool.returncode


def main() -> int | str:
    options, others = parse_options()
    given = {name: value for name in FORWARDED if (value := getattr(options, name, None)) is not None}
    command = [find_tool(), options.action, *server_options(options.url), *["--pages"] * options.pages, *others]
    command += [f"--{name.replace('_', '-')}={value}" for name, value in given.items()]
    try:
        if encoding := getattr(options, "encoding", None):
            return import_recoded(command, options.operand, encoding)
        os.execv(command[0], [*command, "--", options.operand])
    except (OSError, LookupError, UnicodeError) as error:
        return f"stopped: {error}"


if __name__ == "__main__":
    sys.exit(main())
