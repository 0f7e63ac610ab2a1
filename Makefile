# Installs the libraries that are missing, then builds with GCC 16 and CMake 4.4.
# For Debian and Ubuntu; with MLIR 22 from elsewhere, use CMake directly (see docs/installing.md).

BUILD ?= build
PREFIX ?= /usr/local
FILE ?= examples/reduce.mlir
SEED ?= 0
COUNT ?= 10000

# What ccache needs in order to cache files that use a precompiled header, and
# not to hash it again for each.
export CCACHE_SLOPPINESS = pch_defines,time_macros,include_file_mtime,include_file_ctime
export CCACHE_INODECACHE = 1

.PHONY: build run test install deb wheel lint format bench gpu-bundle gpu-report fuzz fuzz-inputs sanitize clean

build:
	@scripts/install-packages.sh build
	@scripts/install-python.sh $(BUILD)
	@test -f $(BUILD)/python/cmake_install.cmake || cmake -G Ninja -B $(BUILD) \
	  -DHEDDLE_BUILD_PYTHON=ON -DPython_EXECUTABLE=$(abspath $(BUILD))/venv/bin/python \
	  -DCMAKE_C_COMPILER=gcc -DCMAKE_CXX_COMPILER=g++ \
	  -DCMAKE_CXX_COMPILER_LAUNCHER=ccache \
	  -DCMAKE_LINKER_TYPE=LLD \
	  $(foreach kind,EXE SHARED MODULE,-DCMAKE_$(kind)_LINKER_FLAGS=-B/usr/lib/llvm-22/bin)
	cmake --build $(BUILD) --parallel $$(nproc)

run: build
	$(BUILD)/bin/heddle run $(FILE)

test: build
	@scripts/install-packages.sh test
	cmake --build $(BUILD) --target check

sanitize:
	@scripts/install-packages.sh build
	scripts/sanitize.sh $(BUILD)

install: build
	cmake --install $(BUILD) --strip --prefix $(PREFIX)

deb: build
	cpack --config $(BUILD)/CPackConfig.cmake -B $(BUILD)/dist

wheel: build
	$(BUILD)/venv/bin/python -m build --wheel --no-isolation --outdir $(BUILD)/dist \
	  -Cbuild-dir=$(BUILD) -Ccmake.define.HEDDLE_BUILD_TESTS=ON

lint:
	@scripts/install-packages.sh build
	@scripts/install-packages.sh lint
	@scripts/install-python.sh $(BUILD)
	scripts/lint.sh $(BUILD)

format:
	@scripts/install-packages.sh lint
	git ls-files -z '*.c' '*.cpp' '*.cu' '*.h' | xargs -0 clang-format-22 -i

bench: build
	@scripts/install-packages.sh bench
	@bench/install-peers.sh
	bench/compare.py --runner '$(BUILD)/bin/heddle run --target cpu' $(BENCH_FLAGS)
	bench/compare_loops.py --heddle $(BUILD)/bin/heddle
	$(BUILD)/venv/bin/python bench/compare_interfaces.py --build $(BUILD)

gpu-bundle: build
	cmake --build $(BUILD) --target gpu-bundle

gpu-report: gpu-bundle
	$(BUILD)/heddle-gpu-report/report.py

fuzz: build
	test/Random/compare_engines.py --heddle $(BUILD)/bin/heddle --jobs $$(nproc) \
	  --seed $(SEED) --count $(COUNT) --failures $(BUILD)/failures $(FUZZ_FLAGS)
	test/Loops/compare_nests.py --bin $(BUILD)/bin --jobs $$(nproc) \
	  --seed $(SEED) --count $$(($(COUNT) / 5)) --failures $(BUILD)/failures

fuzz-inputs: build
	@scripts/install-packages.sh fuzz
	test/Fuzz/fuzz.sh $(BUILD) 120
	test/Input/mutate_inputs.py --heddle $(BUILD)/bin/heddle --jobs $$(nproc) --seed $(SEED) \
	  --count $(COUNT) --failures $(BUILD)/failures examples/*.mlir test/Input/*.mlir test/Run/*.mlir

clean:
	rm -rf $(BUILD)
