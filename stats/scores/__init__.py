"""Figures beside the distance: the benchmark's score, variety and probability read-outs."""
