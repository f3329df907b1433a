"""`dtviz compile`: every kernel now, so that nobody waits for one later."""

from argparse import Namespace

from dtviz.compiled.background import COMPILER
from dtviz.i18n import Translator
from dtviz.progress import listening
from dtviz.ui.server.warmup import ask_for_kernels


def run(options: Namespace, t: Translator) -> None:
    shown = -1

    def show(_: str, done: float) -> None:
        nonlocal shown
        if int(done * 10) > shown:
            shown = int(done * 10)
            print(t("cli.compiling", share=f"{done:.0%}"), flush=True)

    COMPILER.in_background = True  # all the work is then known beforehand, and so is its share that is done
    ask_for_kernels()
    with listening(show):
        COMPILER.finish()
    ask_for_kernels()  # a kernel that could not be compiled fails here
    print(t("cli.compiled"))
