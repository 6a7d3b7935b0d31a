"""The total variation distance of draws from their target, and its confidence bounds."""
