"""Replies from Inspect's eval logs."""
