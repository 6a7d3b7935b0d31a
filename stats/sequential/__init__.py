"""Tests that stay valid however the decision to stop drawing is made."""
