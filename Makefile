PYTHON ?= python3
# Three suit two cores, since a browser test often waits.
WORKERS ?= 3
BIN := .venv/bin
# uv installs several times faster than pip.
UV ?= $(shell command -v uv)
INSTALL := $(if $(UV),$(UV) pip install --python $(BIN)/python,$(BIN)/python -m pip install --disable-pip-version-check) --quiet
# uv leaves Python files uncompiled, so without this every process might compile them again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test lint kernels test-engines test-integration bench bench-browser pictures browser windows test-windows

run: .venv/app-ready
	$(BIN)/python -m dtviz $(ARGS)

# The workers fill the cores, so the numerical libraries get no threads of their own.
# Files go out in their order, which has the slow browser tests early and small files last.
test: lint kernels browser
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 \
		$(BIN)/python -m pytest -q -n $(WORKERS) --dist loadfile --no-loadscope-reorder $(ARGS)

# One process compiles them, or each test worker would.
kernels: .venv/dev-ready
	$(BIN)/python -m dtviz compile

lint: .venv/dev-ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check --quiet .
	$(BIN)/mypy
	$(BIN)/lint-imports
	DENO_NO_UPDATE_CHECK=1 $(BIN)/deno lint --quiet dtviz/ui/web

test-engines: .venv/dev-ready
	tests/engines/run

# Sign-in against a local OpenID provider, Firefox, nginx, and files written by LibreOffice and PSPP.
test-integration: browser
	@PATH="$$PATH:/usr/sbin"; { { command -v firefox-esr || command -v firefox; } \
		&& command -v nginx && command -v soffice && command -v pspp; } >/dev/null \
		|| { echo "Install these first (Debian): firefox-esr nginx-light libreoffice-calc pspp" >&2; exit 2; }
	$(INSTALL) -r requirements.txt -r tests/integration/requirements.txt
	$(BIN)/python -m pytest -q tests/integration $(ARGS)

windows: .venv/dev-ready
	@{ command -v makensis && command -v micromamba; } >/dev/null \
		|| { echo "Install these first: micromamba, and Debian's nsis" >&2; exit 2; }
	$(BIN)/python -m installers.windows.build

# Tries the installer that `make windows` built.
test-windows: browser
	@{ command -v wine && command -v xvfb-run && command -v xdotool && command -v x86_64-w64-mingw32-ld; } >/dev/null \
		|| { echo "Install these first (Debian): wine wine64 xvfb xauth xdotool locales binutils-mingw-w64-x86-64" >&2; exit 2; }
	xvfb-run --auto-servernum $(BIN)/python -m pytest -q tests/windows $(ARGS)

bench: .venv/dev-ready
	$(BIN)/python -m benchmarks $(ARGS)

bench-browser: browser
	$(BIN)/python -m benchmarks browser classroom

pictures: browser
	$(BIN)/python -m docs.pictures.take

browser: .venv/dev-ready
	@{ command -v chromium-headless-shell || command -v chromium || command -v chromium-browser \
		|| command -v google-chrome; } >/dev/null || $(BIN)/playwright install chromium

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/app-ready: requirements.txt | $(BIN)/python
	$(INSTALL) -r requirements.txt
	@touch $@

.venv/dev-ready: .venv/app-ready tests/requirements.txt
	$(INSTALL) -r tests/requirements.txt
	@touch $@
