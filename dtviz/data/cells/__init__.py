"""What one cell means. The reader and every back end take it from here.

These files are also the first part of the exported Python module. So they import only the standard library
and each other, run on Python 3.10, and share one set of names.
"""
