# gms_pure_go spares go-mysql-server the ICU headers.
TAGS := gms_pure_go
GO ?= go

.PHONY: build install dist demo test test-integration test-trino lint bench

build:
	$(GO) build -tags $(TAGS) -o bin/prism ./cmd/prism

install:
	$(GO) install -tags $(TAGS) ./cmd/prism

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
DIST = prism-$(VERSION)-$(shell $(GO) env GOOS)-$(shell $(GO) env GOARCH)

# The program without its symbols, the manual and a unit for systemd.
dist:
	rm -rf dist/$(DIST)
	$(GO) build -tags $(TAGS) -ldflags '-s -w' -o dist/$(DIST)/prism ./cmd/prism
	cp -R README.md CHANGELOG.md docs dist/$(DIST)
	tar -czf dist/$(DIST).tar.gz -C dist $(DIST)
	rm -r dist/$(DIST)

demo: build
	@testdata/demo/run.sh bin/prism

# The longest package comes first, so that the others run beside it.
test:
	$(GO) test -tags $(TAGS) -timeout 30m ./sqlfront ./...

# Installs real servers and clients, and tests against them.
test-integration:
	bash .ci/integration

# Installs and starts a Trino cluster, and tests the store that keeps rows there.
test-trino:
	bash .ci/trino

lint:
	golangci-lint run ./...
	$(GO) vet -tags $(TAGS),integration,trino ./...

bench: build
	$(GO) run -tags $(TAGS) ./cmd/prism-bench --prism bin/prism $(ARGS)
