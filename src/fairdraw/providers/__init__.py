"""Loading models, and our own model providers: `reference/`, `local/` and `python/`."""
