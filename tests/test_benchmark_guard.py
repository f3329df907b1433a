"""The benchmarks' guard, tried on small stand-ins for a server and a browser."""

import subprocess
import sys

import psutil
import pytest

from tests.shared import REPOSITORY

if sys.platform != "linux":
    pytest.skip("the benchmarks need Linux", allow_module_level=True)

from benchmarks import guard

# Leaves a grandchild in a session of its own, as Playwright does, which says who it is and then acts.
FAMILY = """
import mmap, os, time
ready, say_ready = os.pipe()
if not os.fork():
    os.setsid()
    if os.fork():
        os._exit(0)
    print(os.getpid(), os.environ["TMPDIR"], flush=True)
    {grandchild}
    os.write(say_ready, b"!")
    time.sleep(60)
    os._exit(0)
os.read(ready, 1)
{child}
"""


def family(grandchild="pass", child="time.sleep(60)"):
    return [sys.executable, "-S", "-c", FAMILY.format(grandchild=grandchild, child=child)]


@pytest.mark.parametrize(
    ("command", "seconds", "status"),
    [
        (family("held = b'x' * 150 * 2**20"), 30, guard.TOO_LARGE),
        (
            family("held = mmap.mmap(-1, 2**30)", "time.sleep(0.2); os._exit(3)"),
            30,
            3,
        ),  # reserved, but not used
        (family(), 1, guard.TOO_SLOW),
    ],
)
def test_nothing_outlives_a_command_however_it_ends(tmp_path, command, seconds, status):
    with (tmp_path / "output").open("w") as output:
        assert guard.run(command, 100, seconds, output) == status
    pid, scratch = (tmp_path / "output").read_text().split()[:2]
    assert not psutil.pid_exists(int(pid)) and not (tmp_path / scratch).exists()


def test_nothing_outlives_a_killed_parent():
    call = f"from benchmarks import guard; guard.run({family()!r}, 100, 60)"
    with subprocess.Popen([sys.executable, "-c", call], cwd=REPOSITORY, stdout=subprocess.PIPE) as parent:
        grandchild = psutil.Process(int(parent.stdout.readline().split()[0]))
        parent.kill()
        grandchild.wait(30)
    assert not grandchild.is_running()


def test_a_second_run_is_refused(tmp_path):
    with guard.one_at_a_time(tmp_path / "lock"), pytest.raises(SystemExit, match="Another benchmark"):
        guard.one_at_a_time(tmp_path / "lock").__enter__()
