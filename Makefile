VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo unknown)
PYTHON ?= python3
FUZZTIME ?= 5m
DEV := .venv/dev
PEERS := .venv/peers
GOLANGCI := .tools/golangci-lint
GOLANGCI_VERSION := v2.12.2
# Its cache holds absolute paths, so one shared with another checkout reports that checkout's files.
export GOLANGCI_LINT_CACHE := $(CURDIR)/.tools/golangci-cache

.PHONY: run build test test-go test-python test-frameworks test-install lint fuzz generate conformance bench soak deploy-check dist libjpeg clean

run: build
	bin/batchwell serve $(ARGS)

build: libjpeg
	go build -trimpath -ldflags "-X main.version=$(VERSION)" -o bin/batchwell ./cmd/server

test: test-go test-python

test-go: libjpeg
	@[ -n "$$BATCHWELL_TEST_S3_ENDPOINT" ] || echo "Skipping the tests against a real S3 store: with SeaweedFS installed, run .ci/with-seaweedfs make test"
	go test ./...

test-python: build $(DEV)/ready
	$(DEV)/bin/python -m pytest -q -rs clients/python/tests
	$(DEV)/bin/python -m pytest -q -rs api/explorer/tests docs/tests

# The client's tests again, with PyTorch, TensorFlow and JAX installed.
test-frameworks: build $(PEERS)/ready
	$(PEERS)/bin/python -m pytest -q -rs clients/python/tests
	$(PEERS)/bin/python -m pytest -q -rs docs/tests

# Installs the package by each route, in new environments.
test-install: libjpeg $(DEV)/ready
	$(DEV)/bin/python -m pytest -q -rs deploy/tests

lint: libjpeg $(GOLANGCI) $(DEV)/ready
	$(GOLANGCI) run ./...
	cd imaging/resample/gen && ../../../$(GOLANGCI) run ./...
	$(DEV)/bin/ruff check .
	$(DEV)/bin/ruff format --check .
	$(DEV)/bin/mypy

fuzz: libjpeg
	.ci/fuzz $(FUZZTIME)

generate:
	go generate ./imaging/...

# DATA names more files and folders to compare. ARGS="--resnet PHOTOS LABELS.csv" adds a pretrained model.
conformance: build $(PEERS)/ready
	$(PEERS)/bin/python -m bench.conformance $(DATA) $(ARGS)

# PHOTOS names a folder of photos; without it some are generated.
bench: build $(PEERS)/ready
	$(PEERS)/bin/python -m bench $(if $(PHOTOS),--photos "$(PHOTOS)") $(ARGS)

# docs/operations.md lists the programs that these two need.
soak: build $(DEV)/ready
	$(DEV)/bin/python -m bench.soak $(ARGS)

deploy-check: build $(DEV)/ready
	$(DEV)/bin/python -m deploy.check $(ARGS)

dist: libjpeg $(DEV)/ready
	rm -rf dist
	deploy/dist $(VERSION)
	$(DEV)/bin/python -m pip wheel --quiet --no-deps --wheel-dir dist ./clients/python

libjpeg:
	@deploy/ensure-libjpeg

$(GOLANGCI):
	GOBIN="$(CURDIR)/.tools" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_VERSION)

$(DEV)/ready: .ci/requirements.txt
$(PEERS)/ready: bench/requirements.txt
$(DEV)/ready $(PEERS)/ready:
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet --no-compile -r $^ -e clients/python
	touch $@

clean:
	rm -rf bin dist .venv .tools
