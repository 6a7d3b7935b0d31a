"""The `python/` provider, which lets a function of the user's stand in for a model."""
