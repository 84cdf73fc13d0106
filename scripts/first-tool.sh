#!/usr/bin/env bash
# Puts the Python tool of the first release into $1, with its packages. It is the baseline of sign-cli's benchmarks.
set -euo pipefail

[ ! -e "$1/ready" ] || exit 0
mkdir -p "$1"
git archive "$(grep -m 1 '^[0-9a-f]' tests/releases.txt)" examples/archive examples/requirements.txt | tar -xf - -C "$1"
python3 -m venv "$1/venv"
"$1/venv/bin/pip" install --quiet --disable-pip-version-check -r "$1/examples/requirements.txt"
touch "$1/ready"
