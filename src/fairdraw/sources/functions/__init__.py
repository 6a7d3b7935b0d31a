"""Replies from a Python function of the user's, in a test."""
