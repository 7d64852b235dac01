# Each target installs the packages that it lacks, and then calls CMake.

JOBS ?= $(shell nproc)
# Clang and clang-tidy spend a tenth of their time in malloc and in page faults, which these settings mostly avoid.
FAST_MALLOC = GLIBC_TUNABLES=glibc.malloc.hugetlb=1:glibc.malloc.tcache_count=1000:glibc.malloc.top_pad=67108864
BUILD = $(FAST_MALLOC) cmake --build
CTEST = ctest --parallel $(JOBS) --output-on-failure --no-tests=error --test-dir

.PHONY: all demo wheel dev test sanitize sanitize-threads fuzz lint bench plots docs gpu-checks clean
.NOTPARALLEL:

all:
	scripts/install-packages build
	cmake --preset release
	@$(BUILD) build --parallel $(JOBS)

# The demo runs as soon as alignment on cores is built. The other tools and the GPU code follow.
demo:
	scripts/install-packages build
	cmake --preset release
	@$(BUILD) build --parallel $(JOBS) --target demo_command
	demo/run build
	@echo; echo "Building the other tools and the GPU code into build/bin. If you stop this, make goes on with it."
	@$(BUILD) build --parallel $(JOBS)

wheel:
	scripts/install-packages build
	scripts/build-wheel dist

# Rebuilds and runs one program's tests, as in `make dev TESTS=align ONLY='Reader*'`.
TESTS ?= runtime
dev: build/dev/build.ninja
	@$(BUILD) build/dev --parallel $(JOBS) --target $(TESTS)_tests
	build/dev/bin/$(TESTS)_tests --gtest_brief=1 --gtest_filter='$(or $(ONLY),*)'

build/dev/build.ninja:
	scripts/install-packages build test clang bench
	cmake --preset dev

test:
	scripts/install-packages build test clang
	cmake --preset test
	@$(BUILD) build --parallel $(JOBS)
	scripts/report-kernels build
	$(CTEST) build

# A folder to take to a machine with a GPU.
gpu-checks:
	scripts/install-packages build test clang
	cmake --preset test -DYOKE_WITH_CUDA=ON
	@$(BUILD) build --parallel $(JOBS)
	scripts/pack-gpu-checks build

sanitize-threads:
	scripts/install-packages build test clang
	cmake --preset tsan
	@$(BUILD) build/tsan --parallel $(JOBS) --target thread_checks
	$(CTEST) build/tsan --label-regex '^(runtime|remote|runtime_emulated)$$'

sanitize: sanitize-threads
	cmake --preset asan
	@$(BUILD) build/asan --parallel $(JOBS) --target address_checks
	$(CTEST) build/asan --label-regex '^((align|grid|heat|phylo|solvate)(_emulated)?|npb|runtime_emulated)$$'

# A short run from a fixed seed. With FUZZ_SECONDS=600, each fuzzer searches that long from a new one.
fuzz:
	scripts/install-packages build test clang
	cmake --preset asan -DYOKE_FUZZ_SECONDS=$(FUZZ_SECONDS)
	@$(BUILD) build/asan --parallel $(JOBS) --target fuzzers
	$(CTEST) build/asan --label-regex '^fuzz$$'

lint:
	scripts/install-packages build test clang bench lint
	$(FAST_MALLOC) scripts/lint

# NPB=FOLDER names NASA's OpenMP programs, such as bt.A.x.
bench:
	scripts/install-packages build bench peers
	[ -e build/gromacs ] || ! command -v micromamba || micromamba create --yes --quiet --prefix $$PWD/build/gromacs -c conda-forge gromacs
	cmake --preset bench
	@$(BUILD) build --parallel $(JOBS)
	$(if $(NPB),YOKE_NPB="$(NPB)" )build/bin/yoke_bench $(ONLY)
	$(if $(ONLY),,[ ! -e build/bin/gpu_bench ] || build/bin/gpu_bench)

# From the figures that `make bench` has left.
plots:
	scripts/install-packages plots
	build/venv/bin/python bench/plot.py build/bench.json docs/plots

# The documentation as a site, in build/site.
docs:
	scripts/install-packages docs
	build/venv/bin/python scripts/docs/build.py build

clean:
	rm -rf build build-* dist
