# shellcheck shell=bash
# Source this file to get start_server, and cli, which sends a command to that server.

# Starts $REDIS_SERVER with the given arguments, and stops it when the calling shell exits.
start_server() {
  server=$(command -v "$REDIS_SERVER")
  client=${server%-server}-cli
  [ -x "$client" ] || client=redis-cli
  server_dir=$(mktemp -d)
  # A socket in a private folder is local to this machine, and can't collide with a server that is running.
  "$server" "$@" --port 0 --unixsocket "$server_dir/socket" --dir "$server_dir" --save '' >"$server_dir/log" &
  pid=$!
  trap 'kill $pid 2>/dev/null && wait $pid; rm -rf "$server_dir"' EXIT
  until cli PING >/dev/null 2>&1; do
    kill -0 $pid 2>/dev/null || { cat "$server_dir/log" >&2; exit 1; }
    sleep 0.05
  done
}

cli() { "$client" -s "$server_dir/socket" "$@"; }
