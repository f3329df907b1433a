import subprocess
import sys

from tests.shared import REPOSITORY

# In a process of its own, where no other test has loaded a kernel.
LEFT_OUT = """
from importlib import import_module
from pathlib import Path
from numba.core.dispatcher import Dispatcher
from dtviz.cli import main
from dtviz.compiled.background import _lengths, name_of

assert main(["compile", "--lang", "en"]) == 0
files = Path().glob("dtviz/*/kernels/*.py")
modules = [import_module(".".join(file.with_suffix("").parts)) for file in files]
kernels = {one for module in modules for one in vars(module).values() if isinstance(one, Dispatcher)}
compiled = {name for one in kernels if one.overloads for name in _lengths(one)}
print(len(kernels) > 50, sorted(set(map(name_of, kernels)) - compiled))
"""


def test_it_reaches_every_kernel():
    done = subprocess.run([sys.executable, "-c", LEFT_OUT], capture_output=True, text=True, cwd=REPOSITORY)
    assert done.stdout.splitlines()[-2:] == ["The tree engine is ready.", "True []"], done.stderr
