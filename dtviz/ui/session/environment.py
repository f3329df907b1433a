"""What whoever starts the server tells its sessions."""

import ipaddress

OPEN_FILE, OPEN_TARGET = "DTVIZ_OPEN_FILE", "DTVIZ_OPEN_TARGET"  # only whoever starts the server sets these
KEEP = "DTVIZ_KEEP"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
