GOLANGCI_LINT_VERSION := v2.15.0
GOLANGCI_LINT := bin/golangci-lint-$(GOLANGCI_LINT_VERSION)/golangci-lint
FUZZTIME ?= 5s

.PHONY: build test race lint fuzz bench

build:
	CGO_ENABLED=0 go build -trimpath -ldflags=-s -o gavel ./cmd/gavel

test:
	go test ./...

race:
	CGO_ENABLED=1 go test -race ./...

lint: $(GOLANGCI_LINT)
	$(GOLANGCI_LINT) run ./...
	CGO_ENABLED=0 go build ./...
	go vet ./...
	go mod tidy -diff
	cd internal/console && npm ci --ignore-scripts --no-audit --no-fund && npm run check

fuzz:
	@grep -r --include='*_test.go' -oE '^func Fuzz\w+' . | while IFS=': ' read -r file _ name; do \
		go test -run '^$$' -fuzz "^$$name$$" -fuzztime $(FUZZTIME) "$$(dirname "$$file")" || exit 1; \
	done

bench:
	go test -p 1 -run '^$$' -bench . ./...

$(GOLANGCI_LINT):
	GOBIN=$(CURDIR)/$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)
