"""Numbers and codes put into words and formulas. Nothing here searches or decides."""
