"""nginx on loopback, set up by the recipes of docs/hosting.md as they stand there."""

import contextlib
import re
import shutil
import socket
import subprocess
import time

from tests.shared import REPOSITORY

USER = {"username": "teacher", "password": "chalk"}


@contextlib.contextmanager
def nginx_before(servers, folder):
    """Yield its port."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    manual = (REPOSITORY / "docs/hosting.md").read_text("utf-8")
    location, upstream = re.findall(r"```nginx\n(.*?)```", manual, re.DOTALL)
    ports = dict(zip(("8501", "8502"), (one.rpartition(":")[2] for one in servers), strict=False))
    if servers[1:]:
        location = location.replace("127.0.0.1:8501", "dtviz")
    recipe = f"{upstream if servers[1:] else ''} server {{ listen 127.0.0.1:PORT; {location} }}"
    recipe = re.sub("850[12]", lambda found: ports[found[0]], recipe)
    recipe = recipe.replace("PORT", str(port)).replace("/etc/nginx", str(folder))
    (folder / "dtviz.htpasswd").write_text("{username}:{{PLAIN}}{password}\n".format(**USER))
    scratch = "".join(
        f"{one}_temp_path {folder};" for one in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    alone = f"daemon off; master_process off; pid {folder}/pid; events {{}}"
    (folder / "nginx.conf").write_text(f"{alone} http {{ access_log off; {scratch} {recipe} }}")
    program = shutil.which("nginx") or "/usr/sbin/nginx"
    with subprocess.Popen([program, "-e", "stderr", "-c", folder / "nginx.conf"]) as process:
        try:
            while not (folder / "pid").exists():
                assert process.poll() is None
                time.sleep(0.05)
            yield port
        finally:
            process.terminate()
