"""A new Wine prefix, with the adjustments that Wine 8 needs to run Python 3.12 and its wheels."""

import os
import subprocess
import time

OVERRIDES = "mscoree=;mshtml=;winedbg.exe=d;winemenubuilder.exe=d;ucrtbase=n,b;_wmi.pyd=d"
RANDOM_NUMBERS = "LIBRARY bcryptprimitives\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n"


class Wine:
    def __init__(self, folder):
        self.drive = folder / "drive_c"
        self.drive.mkdir(exist_ok=True)
        self.env = os.environ | {
            "WINEPREFIX": str(folder),
            "WINEARCH": "win64",
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": OVERRIDES,
            # Chinese Windows' code page, in which Wine stores a shortcut's path; the texts stay English.
            "LOCPATH": str(folder),
            "LC_ALL": "",
            "LC_CTYPE": "zh_CN.UTF-8",
            "LANG": "C.UTF-8",
            "BROWSER": r"C:\browser.bat",
        }
        subprocess.run(["localedef", "-i", "zh_CN", "-f", "UTF-8", folder / "zh_CN.UTF-8"], check=True)
        self.run("wineboot", "--init")
        (exports := folder / "random.def").write_text(RANDOM_NUMBERS)
        library = self.drive / "windows" / "system32" / "bcryptprimitives.dll"
        subprocess.run(["x86_64-w64-mingw32-ld", "--shared", "-e", "0", exports, "-o", library], check=True)
        (self.drive / "browser.bat").write_text("@>>C:\\opened.txt echo %*\r\n")
        (self.drive / "opened.txt").touch()
        (self.user,) = (one for one in (self.drive / "users").iterdir() if one.name != "Public")

    def start(self, *command, **env):
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        return subprocess.Popen(["wine", *command], env=self.env | env, cwd=self.drive, **quiet)

    def run(self, *command, seconds=120, **env):
        assert self.start(*command, **env).wait(seconds) == 0

    def answer(self, keys, *command, **env):
        """Run a wizard to its end, pressing these keys on each of its pages."""
        wizard = self.start(*command, **env)

        def is_done():
            for window in windows_named("dtviz .+")[-1:]:  # the rest of its title is in the locale's language
                subprocess.run(["xdotool", "mousemove", "--window", window, "40", "40", "key", *keys])
            time.sleep(1)
            return wizard.poll() is not None

        eventually(is_done, 600)
        assert wizard.returncode == 0

    def open(self, path, **env):
        """Double-click a file, and return the address that the browser is then given."""
        return self.browsed_after(lambda: self.run("start", "/unix", path, **env))

    def browsed_after(self, act):
        def opened():
            return (self.drive / "opened.txt").read_text().split()

        before = len(opened())
        act()
        return eventually(lambda: opened()[before:])[0]

    def end(self):
        subprocess.run(["wineserver", "--kill"], env=self.env)


def eventually(ask, seconds=120):
    deadline = time.monotonic() + seconds
    while not (answer := ask()):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    return answer


def windows_named(title):
    found = subprocess.run(
        ["xdotool", "search", "--onlyvisible", "--name", f"^{title}$"], capture_output=True
    )
    return found.stdout.decode().split()


def click_last_button(window):
    """It is in the corner at the bottom right."""
    said = subprocess.check_output(["xdotool", "getwindowgeometry", "--shell", window], text=True)
    size = dict(line.split("=") for line in said.split())
    place = str(int(size["WIDTH"]) - 55), str(int(size["HEIGHT"]) - 32)
    subprocess.run(
        ["xdotool", "mousemove", "--window", window, *place, "sleep", "0.3", "click", "1"], check=True
    )
