"""Every use of a part of Streamlit that it does not promise to keep. requirements.txt bounds its version."""

from streamlit import cli_util, config, net_util
from streamlit.web import cli
from streamlit.web.server import server_util


def run_command(arguments: list[str]) -> None:
    """Do what `streamlit` does with these arguments, in this process."""
    cli.main(arguments, prog_name="streamlit")


def never_look_up_outside_address() -> None:
    """Streamlit would ask an outside host, to print the address and whenever another site's page connects."""
    net_util.get_external_ip = lambda: None  # type: ignore[assignment]


def is_listed_host(host: str) -> bool:
    """By `server.allowedHosts`, with its wildcards. An empty list has them all."""
    from streamlit.web.server.starlette.starlette_websocket import is_host_allowed

    return is_host_allowed(host)


def own_address() -> str:
    named = config.is_manually_set("browser.serverAddress")
    host = config.get_option("browser.serverAddress" if named else "server.address") or "localhost"
    host = server_util.get_display_address(host)
    return server_util.get_url(f"[{host}]" if ":" in host else host)


def open_browser() -> None:
    """Streamlit opens one for a bare script, but not for an `st.App`."""
    cli_util.open_browser(own_address())
