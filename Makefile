REDIS_SERVER ?= redis-server
PORT ?= 6379
PREFIX ?= /usr/local
FUZZ_SECONDS ?= 60
# The servers that the tests also run on, and those that `make bench` measures. A name=version comes from conda-forge.
# OTHER_SERVERS also run the ignored tests of newer features, which fail before Redis 8.8 and Valkey 9.1.
OTHER_SERVERS ?= redis-server=8.8.0 valkey-server=9.1.0
BENCH_SERVERS ?= $(REDIS_SERVER) redis-server=8.8.0

SUFFIX := $(if $(filter Darwin,$(shell uname -s)),dylib,so)
TARGET_DIR := $(abspath $(or $(CARGO_TARGET_DIR),target))
BUILT := $(TARGET_DIR)/release
SIGN_MODULE := $(BUILT)/libredis_sign.$(SUFFIX)
SIGN_CLI := $(BUILT)/sign-cli
export REDIS_SERVER SIGN_MODULE SIGN_CLI

VERSION = $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
MODULE_DIR = $(PREFIX)/lib/redis/modules
SHARE_DIR = $(DESTDIR)$(PREFIX)/share
DOC_DIR = $(SHARE_DIR)/doc/redis-sign
VENV := $(abspath target/venv)

# A test fails if its server's log has the marker.
VALGRIND := valgrind --quiet --error-markers=VALGRIND-ERROR --suppressions=$(abspath tests/valgrind.supp) \
  --soname-synonyms=somalloc=*jemalloc*
# Filters for the tests that cover the unsafe code: every command, each kind of write, the command filter, scans, stores,
# loading and unloading.
VALGRIND_TESTS := valgrind:: contract:: effects:: checkin::a_replica button::one_call ids::the_id_map packed::a_change \
  undeclared_keys::an_undeclared_key threads::keys_of_one_slot native::every_native_write native::a_counter \
  native::rules_are_set neighbours::after_a_scan scans::a_loss stores::the_result stores::it_runs store_commit:: \
  other_modules:: stores_disturbed::a_caller loading::a_failed_load_says unloading::unload_and_load unloading::it_closes_just

.PHONY: help build demo run test test-all test-examples test-package test-aarch64 test-valgrind soak valgrind \
  fuzz lint bench dist install install-files server example-tools

help: ## List these targets
	@sed -n 's/^\([a-z0-9-]*\):.*## /\1|/p' Makefile | awk -F'|' '{ printf "  make %-14s %s\n", $$1, $$2 }'

build: ## Build the module and sign-cli into target/release
	@scripts/setup.sh compiler libclang
	cargo build --release --locked

server:
	@scripts/setup.sh compiler libclang server

demo: server build ## Show the main commands, a heat map and a report on a throw-away server
	@scripts/demo.sh '$(TARGET_DIR)/demo-report.html'

run: server build ## Run a server with the module on loopback, at PORT, until Ctrl-C
	$(REDIS_SERVER) --bind 127.0.0.1 --port $(PORT) --save '' --loadmodule '$(SIGN_MODULE)'

test: server build ## Run the tests against REDIS_SERVER
	cargo test --locked

test-all: test ## Run them on Redis 8.8 and Valkey too, and see 6.2 refuse (needs micromamba)
	set -e; for name in $(OTHER_SERVERS); do \
	  server=$$(scripts/server.sh $$name); \
	  case $$($$server --version) in Valkey*) other=redis_8 ;; *) other=valkey_9 ;; esac; \
	  REDIS_SERVER=$$server cargo test --locked --test server -- --include-ignored \
	    --skip ::$${other}_ --skip ::redis_6_2_ --skip ::examples_ --skip valgrind::; \
	done
	set -e; server=$$(scripts/server.sh redis-server=6.2); \
	  REDIS_SERVER=$$server cargo test --locked --test server -- --ignored redis_6_2

example-tools:
	@scripts/setup.sh venv npm go javac mvn phpredis
	python3 -m venv '$(VENV)'
	'$(VENV)/bin/pip' install --quiet --disable-pip-version-check -r examples/requirements.txt -r examples/requirements-lint.txt
	cd examples && npm ci --silent
	cd examples/clients/java && mvn --quiet --batch-mode compile dependency:copy-dependencies && \
	  mvn --quiet --batch-mode dependency:copy-dependencies -Dspring-boot.version=3.5.7 -DoutputDirectory=target/boot-3

test-examples: server build example-tools ## Run the client examples, the alerts, and sign-cli with MariaDB and Chromium
	@scripts/setup.sh mariadb chromium prometheus-redis-exporter promtool
	PATH='$(VENV)/bin':"$$PATH" cargo test --locked --test server -- --ignored ::examples_

test-package: server dist ## Try the archive, the Debian package, and both ways to install from a clone of the last commit
	@scripts/setup.sh lintian
	packaging/check.sh dist/redis-sign-$(VERSION)-*.tar.gz dist/redis-sign_$(VERSION)_*.deb

test-aarch64: ## Run the core's tests for 64-bit ARM under emulation (needs micromamba)
	scripts/test-aarch64.sh '$(TARGET_DIR)'

test-valgrind: server build ## Run the server tests that cover the unsafe code under valgrind
	@scripts/setup.sh valgrind
	@set -e; tests=$$(cargo test --locked --quiet --test server -- --list); for filter in $(VALGRIND_TESTS); do \
	  case $$tests in *$$filter*) ;; *) echo "No test matches $$filter" >&2; exit 1 ;; esac; \
	done
	SERVER_WRAPPER='$(VALGRIND)' cargo test --locked --test server -- --include-ignored $(VALGRIND_TESTS)

soak: server build ## Repeat the faults 20 times, and run 100 million random commands
	SOAK=1 cargo test --release --locked --test server -- --nocapture faults:: fuzz::

valgrind: server build ## Run all server tests under valgrind, except those that use a million IDs
	@scripts/setup.sh valgrind
	SERVER_WRAPPER='$(VALGRIND)' cargo test --locked --test server -- --skip million

fuzz: ## Fuzz each parser for FUZZ_SECONDS (needs cargo-fuzz)
	set -e; for target in $$(cargo fuzz list); do \
	  cargo fuzz run --sanitizer none $$target -- -max_total_time=$(FUZZ_SECONDS) -dict=fuzz/words.dict -timeout=2 \
	    -len_control=10 -close_fd_mask=2; \
	done

lint: example-tools ## Check formatting and run the linters
	@scripts/setup.sh compiler libclang shellcheck luacheck phpcs promtool
	set -e; PATH=$$(scripts/rust-linters.sh); for crate in . fuzz; do \
	  (cd $$crate; cargo fmt --all --check; cargo clippy --locked --workspace --all-targets -- -D warnings); \
	done
	shellcheck scripts/*.sh packaging/*.sh packaging/prerm .ci/run
	luacheck --quiet --std lua51 --read-globals redis bit -- benches examples/monitoring
	promtool check rules examples/monitoring/alerts.yml
	cd examples && '$(VENV)/bin/ruff' check --no-cache . && '$(VENV)/bin/ruff' format --no-cache --check .
	cd examples && '$(VENV)/bin/mypy' --strict --allow-untyped-calls --cache-dir '$(VENV)/mypy' clients page
	cd examples && npm run --silent lint
	cd examples/clients/go && go vet . && ! gofmt -l . | grep .
	cd examples/clients/java && mvn --quiet --batch-mode checkstyle:check
	phpcs --standard=PSR12 --exclude=PSR1.Files.SideEffects examples/clients/checkin.php
	scripts/mago.sh --workspace examples --php-version 8.2 analyze --minimum-fail-level warning \
	  clients/checkin.php phpredis.stub.php

bench: server build ## Measure speed and memory; SECTIONS picks some
	@scripts/setup.sh $(if $(filter instructions,$(or $(SECTIONS),instructions)),valgrind)
	$(if $(filter tool-%,$(or $(SECTIONS),tool-)),scripts/setup.sh time)
	set -e; for name in $(BENCH_SERVERS); do \
	  server=$$(scripts/server.sh $$name); REDIS_SERVER=$$server cargo bench --locked --quiet --bench bench -- $(SECTIONS); \
	done

dist: ## Pack the module, sign-cli, a sample configuration, the docs and licences into dist/, as an archive and a .deb
	packaging/dist.sh

# Root seldom has cargo, and then installs what `make build` left.
install: $(if $(shell command -v cargo),build) ## Install under DESTDIR and PREFIX
	@$(MAKE) --no-print-directory install-files

install-files:
	install -d '$(DESTDIR)$(MODULE_DIR)' '$(DOC_DIR)'
	install -m 755 '$(SIGN_MODULE)' '$(DESTDIR)$(MODULE_DIR)'
	install -d '$(DESTDIR)$(PREFIX)/bin'
	install -m 755 '$(SIGN_CLI)' '$(DESTDIR)$(PREFIX)/bin'
	install -d '$(SHARE_DIR)/bash-completion/completions' '$(SHARE_DIR)/fish/vendor_completions.d' '$(SHARE_DIR)/zsh/site-functions'
	'$(SIGN_CLI)' completions bash >'$(SHARE_DIR)/bash-completion/completions/sign-cli'
	'$(SIGN_CLI)' completions fish >'$(SHARE_DIR)/fish/vendor_completions.d/sign-cli.fish'
	'$(SIGN_CLI)' completions zsh >'$(SHARE_DIR)/zsh/site-functions/_sign-cli'
	'$(SIGN_CLI)' man '$(SHARE_DIR)/man/man1'
	install -m 644 README.md CHANGELOG.md LICENSE '$(DOC_DIR)'
	sed 's|^loadmodule .*|loadmodule "$(MODULE_DIR)/libredis_sign.$(SUFFIX)"|' redis-sign.conf >'$(DOC_DIR)/redis-sign.conf'
