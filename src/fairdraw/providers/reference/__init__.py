"""Simulated sources that answer as a model would: `--model reference/NAME`."""
