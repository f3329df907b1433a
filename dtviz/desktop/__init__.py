"""dtviz without a terminal: `pythonw -m dtviz.desktop [FILE]`, which the Windows installer sets up."""
