# Shortcuts over CMakePresets.json. Each target first installs the packages that it lacks.

PREFIX ?= /usr/local
JOBS ?= $(shell nproc)

run install package: PRESET ?= release
test lint: PRESET ?= dev

configure = cmake --preset $(PRESET) $(if $(INLAY_CUDA),-DINLAY_CUDA=$(INLAY_CUDA))

.PHONY: run test lint install package
.NOTPARALLEL:

run:
	@scripts/install-packages run
	$(configure) --log-level=NOTICE
	cmake --build --preset $(PRESET) --parallel $(JOBS) --target inlay
	build/$(PRESET)/bin/inlay gemm examples/data/a.npy examples/data/b.npy -o build/$(PRESET)/c.npy

test:
	@scripts/install-packages test
	@scripts/install-python-tools || echo "Going on without build/python-tools."
	$(configure)
	cmake --build --preset $(PRESET) --parallel $(JOBS)
	ctest --preset $(PRESET) --parallel $(JOBS)

lint:
	@scripts/install-packages lint
	$(configure) --log-level=NOTICE
	scripts/lint build/$(PRESET) $(JOBS)

install:
	@scripts/install-packages install
	$(configure)
	cmake --build --preset $(PRESET) --parallel $(JOBS)
	cmake --install build/$(PRESET) --prefix "$(PREFIX)"

package:
	@scripts/install-packages package
	$(configure)
	cmake --build --preset $(PRESET) --parallel $(JOBS) --target package
