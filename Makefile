# A thin front for CMake. Each target does its own set-up.
BUILD ?= build
PREFIX ?= /usr/local
# The major version of the clang to build with. Each needs a BUILD folder of its own.
export CLANG ?= 19
JOBS ?= $(shell nproc)
REFRACE := $(BUILD)/bin/refrace
export REFRACE_CACHE ?= $(abspath $(BUILD))/cache

configure = cmake -S . -B $(BUILD) -G Ninja -DCMAKE_C_COMPILER=clang-$(CLANG) \
  -DCMAKE_CXX_COMPILER=clang++-$(CLANG) -DCMAKE_BUILD_TYPE=Release -DREFRACE_EXTENDED_TESTS=$(1) \
  --log-level=WARNING
# One more than the cores, since some tests wait for a time limit.
ctest = ctest --test-dir $(BUILD) --output-on-failure --no-tests=error -j $$(($(JOBS) + 1))

.PHONY: build install run test test-all test-extended nightly nightly-scale score score-tests bench bench-proof bench-docs bench-speedup coverage lint format clean

build:
	@scripts/install-packages.sh build
	@test -f $(BUILD)/build.ninja || $(call configure,OFF)
	@cmake --build $(BUILD) -j $(JOBS) --target refrace

install: build
	@cmake --build $(BUILD) -j $(JOBS) --target refrace_installable
	@cmake --install $(BUILD) --prefix "$(PREFIX)" >/dev/null
	@echo "Installed $(DESTDIR)$(PREFIX)/bin/refrace"

run: build
	@scripts/demo.sh $(REFRACE)

test: build
	@cmake --build $(BUILD) -j $(JOBS)
	@$(ctest) --label-exclude extended

test-all: test
	@$(MAKE) --no-print-directory test-extended

# What test-all adds: optional libraries, packaging, and the runtime under the sanitizers.
test-extended:
	@scripts/install-packages.sh build optional
	@$(call configure,ON)
	@cmake --build $(BUILD) -j $(JOBS)
	@$(ctest) --label-regex extended

# See docs/nightly.md. For example: make nightly NIGHTLY_TIME=10m NIGHTLY_FLAGS='--shard 1/4'
NIGHTLY_DIR ?= refrace-nightly
NIGHTLY_TIME ?= 8h
nightly: build
	@$(REFRACE) nightly --corpus corpus --dir "$(NIGHTLY_DIR)" --time $(NIGHTLY_TIME) $(NIGHTLY_FLAGS)

nightly-scale: build
	@scripts/nightly-scale.sh $(REFRACE) $(BUILD)/nightly-scale

# See docs/scoreboard.md. For example: make score SCORE_FLAGS=--compare
score: build
	@cmake --build $(BUILD) -j $(JOBS) --target refrace-score
	@$(BUILD)/bin/refrace-score $(SCORE_FLAGS)

# The same for `refrace test`. For example: make score-tests SCORE_FLAGS='--seeds 1 --no-native'
score-tests: build
	@cmake --build $(BUILD) -j $(JOBS) --target refrace-score-tests
	@$(BUILD)/bin/refrace-score-tests $(SCORE_FLAGS)

# See docs/performance.md.
bench: build
	@scripts/install-packages.sh bench
	@cmake --build $(BUILD) -j $(JOBS) --target refrace-ratios
	@$(BUILD)/bin/refrace-ratios

bench-proof: build
	@scripts/install-packages.sh bench
	@cmake --build $(BUILD) -j $(JOBS) --target refrace-ratios
	@$(BUILD)/bin/refrace-ratios --proof

bench-docs: bench
	@$(BUILD)/bin/refrace-ratios --publish docs/performance.md

# Beside the last revision before the search was tuned for speed. For example: SPEEDUP_FLAGS='--seeds 1'
bench-speedup: build
	@bench/speedup/build-earlier.sh $(BUILD)/earlier $(JOBS)
	@cmake --build $(BUILD) -j $(JOBS) --target refrace-speedup
	@$(BUILD)/bin/refrace-speedup $(SPEEDUP_FLAGS)

# See docs/runtime-operations.md.
coverage: build
	@scripts/coverage.sh $(REFRACE) $(BUILD)/coverage

lint:
	@scripts/install-packages.sh build optional lint
	@scripts/lint.sh $(BUILD) $(JOBS)

format:
	@scripts/install-packages.sh format
	@scripts/lint.sh --fix

clean:
	rm -rf $(BUILD)
