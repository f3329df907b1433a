#!/bin/sh
# Double-click this on macOS or Linux. The first start downloads about 250 MB. Closing the terminal quits dtviz.
cd "$(dirname "$0")/.." || exit
PATH="$PATH:$HOME/.local/bin:/opt/homebrew/bin:$PWD/.uv/bin"

command -v uv >/dev/null || { python3 -m venv .uv && .uv/bin/python -m pip install --quiet uv; }
uv run --no-project --isolated --python '>=3.11,<3.15' --with-requirements requirements.txt python -m dtviz "$@" ||
    read -r _ # the window stays, with the cause
