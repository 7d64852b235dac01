# Each target installs the Debian packages that it lacks, and then calls CMake.

JOBS ?= $(shell nproc)
CTEST = ctest --parallel $(JOBS) --output-on-failure --no-tests=error --test-dir

.PHONY: all demo test sanitize lint bench clean
.NOTPARALLEL:

all:
	scripts/install-packages build
	cmake --preset release
	cmake --build build --parallel $(JOBS)

demo: all
	demo/run build

test:
	scripts/install-packages build test
	cmake --preset test
	cmake --build build --parallel $(JOBS)
	$(CTEST) build

sanitize:
	scripts/install-packages build test
	cmake --preset tsan
	cmake --build build/tsan --parallel $(JOBS) --target runtime_tests
	$(CTEST) build/tsan --label-regex '^runtime$$'
	cmake --preset asan
	cmake --build build/asan --parallel $(JOBS) --target align_tests
	$(CTEST) build/asan --label-regex '^align$$'

lint:
	scripts/install-packages build test bench lint
	scripts/lint

bench:
	scripts/install-packages build bench
	cmake --preset bench
	cmake --build build --parallel $(JOBS)
	build/bin/yoke_bench $(ONLY)

clean:
	rm -rf build
