"""Whether draws are shown to be within a tolerance of their target, or beyond it."""
