REDIS_SERVER ?= redis-server
PORT ?= 6379
# The servers that `make bench` measures; a name=version is installed from conda-forge.
BENCH_SERVERS ?= $(REDIS_SERVER) redis-server=8.8.0

SUFFIX := $(if $(filter Darwin,$(shell uname -s)),dylib,so)
SIGN_MODULE := $(abspath $(or $(CARGO_TARGET_DIR),target))/release/libredis_sign.$(SUFFIX)
export REDIS_SERVER SIGN_MODULE

.PHONY: help build demo run test test-all lint bench server

help: ## List these targets
	@sed -n 's/^\([a-z-]*\):.*## /\1|/p' Makefile | awk -F'|' '{ printf "  make %-14s %s\n", $$1, $$2 }'

build: ## Build the module into target/release
	@scripts/setup.sh compiler libclang
	cargo build --release --locked

server:
	@scripts/setup.sh compiler libclang server

demo: server build ## Show the main commands on a throw-away server
	@scripts/demo.sh

run: server build ## Run a server with the module on loopback, at PORT, until Ctrl-C
	$(REDIS_SERVER) --bind 127.0.0.1 --port $(PORT) --save '' --loadmodule '$(SIGN_MODULE)'

test: server build ## Run the tests against REDIS_SERVER
	cargo test --locked

test-all: test ## Run them on Redis 8.8 and Valkey too, and see 6.2 refuse (needs micromamba)
	set -e; for name in redis-server=8.8.0 valkey-server=9.1.0; do \
	  server=$$(scripts/server.sh $$name); REDIS_SERVER=$$server cargo test --locked --test server; \
	done
	set -e; server=$$(scripts/server.sh redis-server=6.2); \
	  REDIS_SERVER=$$server cargo test --locked --test server -- --ignored redis_6_2

lint: ## Check formatting and run the linters
	@scripts/setup.sh compiler libclang shellcheck luacheck
	cargo fmt --check
	cargo clippy --locked --all-targets -- -D warnings
	shellcheck scripts/*.sh examples/*.sh .ci/run
	luacheck --quiet --std lua51 --read-globals redis bit -- benches

bench: server build ## Measure speed and memory; SECTIONS picks some
	set -e; for name in $(BENCH_SERVERS); do \
	  server=$$(scripts/server.sh $$name); REDIS_SERVER=$$server cargo bench --locked --quiet --bench bench -- $(SECTIONS); \
	done
