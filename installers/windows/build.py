"""`make windows`: one installer with its own Python, built on Linux with micromamba, uv and NSIS."""

import io
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from PIL import Image

from dtviz.export.pictures import svg_as_png
from dtviz.i18n import catalogue

REPOSITORY = Path(__file__).parents[2]
PYTHON = "3.12"
MOST_MEGABYTES = 250
NSIS_LANGUAGES = {"en": "ENGLISH", "zh": "SIMPCHINESE"}
KEPT_FOLDERS = ("DLLs", "Lib", "tcl")
UNUSED = ("**/*.pdb", "**/*.lib", "**/__pycache__", "Lib/test", "Lib/idlelib", "Lib/site-packages/*/**/tests")


def main() -> None:
    version = tomllib.loads((REPOSITORY / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    output = REPOSITORY / "dist" / f"dtviz-{version}-setup.exe"
    output.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as name:
        stage = Path(name)
        _python(stage / "python")
        _packages(stage)
        for path in [path for pattern in UNUSED for path in (stage / "python").glob(pattern)]:
            _remove(path)
        _icon(stage / "dtviz.ico")
        (stage / "texts.nsh").write_text(_texts(), "utf-8")
        names = {"VERSION": version, "OUTPUT": output, "STAGE": stage}
        _run(
            "makensis",
            "-V2",
            *(f"-D{k}={x}" for k, x in names.items()),
            Path(__file__).with_name("dtviz.nsi"),
        )
    megabytes = output.stat().st_size / 1e6
    print(f"{output.relative_to(REPOSITORY)}: {megabytes:.0f} MB")
    if megabytes > MOST_MEGABYTES:
        sys.exit(f"That is over {MOST_MEGABYTES} MB.")


def _python(folder: Path) -> None:
    """Laid out as python.org's is, so that it needs nothing on the PATH and ignores any other Python."""
    source = ("--override-channels", "--channel=conda-forge", "--platform=win-64")
    _run("micromamba", "create", "--quiet", "--yes", f"--prefix={folder}", *source, f"python={PYTHON}")
    for library in folder.glob("Library/bin/*.dll"):
        library.replace(folder / library.name)
    (folder / "tcl").mkdir()
    for scripts in ("tcl8", "tcl8.6", "tk8.6"):
        (folder / "Library" / "lib" / scripts).rename(folder / "tcl" / scripts)
    for path in [*folder.glob("*/"), *folder.glob("Lib/site-packages/*")]:
        if path.name not in KEPT_FOLDERS:
            _remove(path)
    paths = folder / f"python{PYTHON.replace('.', '')}._pth"
    paths.write_text("Lib\nDLLs\nLib/site-packages\nimport site\n")


def _packages(stage: Path) -> None:
    uv = (sys.executable, "-m", "uv", "--quiet")
    _run(*uv, "build", "--wheel", f"--out-dir={stage}", REPOSITORY)
    platform = (f"--python-version={PYTHON}", "--python-platform=windows", "--only-binary=:all:")
    packages = stage / "python" / "Lib" / "site-packages"
    _run(*uv, "pip", "install", *platform, f"--target={packages}", *stage.glob("*.whl"))
    # These name the machine that built them.
    for path in (packages / "bin", *packages.glob("*.dist-info/direct_url.json")):
        _remove(path)


def _icon(file: Path) -> None:
    drawing = (REPOSITORY / "dtviz" / "ui" / "web" / "icon.svg").read_text("utf-8")
    picture = svg_as_png(drawing.replace("<svg ", '<svg width="256" height="256" '))
    Image.open(io.BytesIO(picture)).save(file)


def _texts() -> str:
    return "".join(
        f'LangString {key.removeprefix("installer.")} ${{LANG_{name}}} "{text}"\n'
        for language, name in NSIS_LANGUAGES.items()
        for key, text in catalogue(language).items()
        if key.startswith("installer.")
    )


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _run(*command: str | os.PathLike[str]) -> None:
    subprocess.run(command, check=True)


if __name__ == "__main__":
    main()
