"""What whoever starts the server tells its sessions."""

import ipaddress
import os
from pathlib import Path

import platformdirs

OPEN_FILE, OPEN_TARGET = "DTVIZ_OPEN_FILE", "DTVIZ_OPEN_TARGET"  # only whoever starts the server sets these
KEEP, DATA_FOLDER = "DTVIZ_KEEP", "DTVIZ_DATA_DIR"


def data_folder() -> Path:
    chosen = os.environ.get(DATA_FOLDER) or platformdirs.user_data_dir("dtviz", appauthor=False)
    return Path(chosen).expanduser().absolute()


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
