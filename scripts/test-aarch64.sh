#!/usr/bin/env bash
# Runs the core's tests for 64-bit ARM under emulation. $1 is cargo's target folder.
set -euo pipefail
cd "$(dirname "$0")/.."

target=aarch64-unknown-linux-gnu
scripts/setup.sh compiler qemu-aarch64 aarch64-linux-gnu-gcc aarch64-libc
# A standard library works only with the compiler that built it.
rust=$(scripts/conda.sh "rust-std-$target=1.94.0" rust=1.94.0)

export PATH=$rust/bin:$PATH
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER='qemu-aarch64 -L /usr/aarch64-linux-gnu'
cargo test --locked --package sign-core --target $target --target-dir "$1/aarch64"
