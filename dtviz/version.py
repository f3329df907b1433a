"""Which release this is."""

import tomllib
from importlib import metadata
from pathlib import Path


def program_version() -> str:
    try:
        return metadata.version("dtviz")
    except metadata.PackageNotFoundError:  # run from a checkout
        described = Path(__file__).parents[1] / "pyproject.toml"
        return (
            str(tomllib.loads(described.read_text("utf-8"))["project"]["version"])
            if described.exists()
            else "dev"
        )
