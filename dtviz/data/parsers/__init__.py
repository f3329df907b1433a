"""Parsers that can abort or exhaust a process, and the child process that they run in.

Nothing here imports pandas or `dtviz.data.reading`, so that the child starts quickly.
"""
