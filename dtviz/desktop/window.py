"""The small window that says that dtviz is running, and quits it."""

import tkinter as tk
from collections.abc import Callable
from tkinter import messagebox, ttk

from dtviz.i18n import Translator

MILLISECONDS_BETWEEN_LOOKS = 200


def show_status(
    t: Translator, is_ready: Callable[[], bool], open_app: Callable[[], object], stop: Callable[[], object]
) -> None:
    root = tk.Tk()
    root.title("dtviz")
    root.minsize(440, 130)
    root.protocol("WM_DELETE_WINDOW", stop)
    frame = ttk.Frame(root, padding=20)
    status = ttk.Label(frame, text=t("desktop.starting"), wraplength=380)
    opener = ttk.Button(frame, text=t("desktop.open"), command=open_app, state="disabled")
    frame.pack(fill="both", expand=True)
    status.pack(fill="both", expand=True, pady=(0, 16))
    ttk.Button(frame, text=t("desktop.quit"), command=stop).pack(side="right")
    opener.pack(side="right", padx=8)

    def look() -> None:
        if is_ready():
            status["text"], opener["state"] = t("desktop.running"), "normal"
        else:
            root.after(MILLISECONDS_BETWEEN_LOOKS, look)

    look()
    root.mainloop()


def show_failure(t: Translator, cause: str) -> None:
    root = tk.Tk()
    root.withdraw()
    messagebox.showerror(t("desktop.failed"), cause, parent=root)
