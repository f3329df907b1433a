"""A tree on its way out: SQL, Python, pictures, workbooks, reports, scored files and project files."""
