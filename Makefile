PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: run test lint test-engines test-integration bench bench-browser picture browser

run: .venv/app-ready
	$(BIN)/python -m dtviz $(ARGS)

# One process compiles the kernels first, or each test worker would.
test: lint browser
	$(BIN)/python -c "from dtviz.ui.warmup import compile_kernels; compile_kernels()"
	$(BIN)/python -m pytest -q -n auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: .venv/dev-ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check --quiet .
	$(BIN)/mypy
	$(BIN)/lint-imports
	DENO_NO_UPDATE_CHECK=1 $(BIN)/deno lint --quiet dtviz/ui/web

test-engines: .venv/dev-ready
	tests/engines/run

# Sign-in against a local OpenID provider, and the main job in Firefox.
test-integration: browser
	@{ command -v firefox-esr || command -v firefox; } >/dev/null \
		|| { echo "Install Firefox first (Debian: firefox-esr)." >&2; exit 2; }
	$(PIP) -r requirements.txt -r tests/integration/requirements.txt
	$(BIN)/python -m pytest -q tests/integration $(ARGS)

bench: .venv/dev-ready
	$(BIN)/python -m benchmarks $(ARGS)

bench-browser: browser
	$(BIN)/python -m benchmarks browser classroom

picture: browser
	$(BIN)/python -m docs.picture

browser: .venv/dev-ready
	@{ command -v chromium || command -v chromium-browser || command -v google-chrome; } >/dev/null \
		|| $(BIN)/playwright install chromium

.venv/app-ready: requirements.txt
	$(PYTHON) -m venv .venv
	$(PIP) -r requirements.txt
	@touch $@

.venv/dev-ready: .venv/app-ready tests/requirements.txt
	$(PIP) -r tests/requirements.txt
	@touch $@
