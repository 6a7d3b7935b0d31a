"""Replies that were collected without fairdraw."""
