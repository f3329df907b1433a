"""Tables: reading files, column roles, encoding, folds and samples."""
