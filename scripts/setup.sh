#!/usr/bin/env bash
# Installs the prerequisites named in the arguments, such as `compiler` or `server`, if this machine lacks them.
set -euo pipefail

has() { command -v "$1" >/dev/null; }

is_present() {
  case $1 in
    compiler) has cc ;;
    libclang)
      [ -n "${LIBCLANG_PATH:-}" ] || [ "$(uname -s)" = Darwin ] ||
        compgen -G '/usr/lib/llvm-*/lib/libclang.so' >/dev/null || compgen -G '/usr/lib*/libclang.so*' >/dev/null
      ;;
    server) has "${REDIS_SERVER:-redis-server}" ;;
    venv) python3 -c 'import ensurepip' 2>/dev/null ;;
    time) [ -x /usr/bin/time ] ;;
    mariadb) has mariadb-install-db ;;
    phpredis) has php && php -r 'exit(extension_loaded("redis") ? 0 : 1);' ;;
    aarch64-libc) [ -e /usr/aarch64-linux-gnu/lib/libc.so ] ;;
    *) has "$1" ;;
  esac
}

debian_packages() {
  case $1 in
    compiler) echo build-essential ;;
    libclang) echo libclang-dev ;;
    server) echo redis-server ;;
    luacheck) echo lua-check ;;
    venv) echo python3-venv ;;
    mariadb) echo mariadb-server ;;
    shasum) echo perl ;;
    phpredis) echo php-cli php-redis ;;
    phpcs) echo php-codesniffer ;;
    javac) echo default-jdk-headless ;;
    mvn) echo maven ;;
    go) echo golang-go ;;
    promtool) echo prometheus ;;
    qemu-aarch64) echo qemu-user ;;
    aarch64-linux-gnu-gcc) echo gcc-aarch64-linux-gnu ;;
    aarch64-libc) echo libc6-dev-arm64-cross ;;
    *) echo "$1" ;;
  esac
}

packages=()
for need in "$@"; do
  is_present "$need" && continue
  if [ "$need" = server ] && [ "${REDIS_SERVER:-redis-server}" != redis-server ]; then
    echo "REDIS_SERVER is '$REDIS_SERVER', which is not a program." >&2
    exit 1
  fi
  read -ra more <<<"$(debian_packages "$need")"
  packages+=("${more[@]}")
done
[ ${#packages[@]} -gt 0 ] || exit 0

if ! has apt-get; then
  echo "Please install your system's equivalent of these Debian packages: ${packages[*]}" >&2
  echo "(libclang-dev is clang-devel on Fedora and clang on Arch; redis-server is redis or valkey, 7.0 or later.)" >&2
  exit 1
fi
echo "Installing with apt-get: ${packages[*]}" >&2
as_root=(env DEBIAN_FRONTEND=noninteractive)
[ "$(id -u)" = 0 ] || as_root=(sudo "${as_root[@]}")
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" apt-get install -y -qq --no-install-recommends "${packages[@]}"
