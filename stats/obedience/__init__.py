"""Show a tolerance from how often a model carries out the draws that our code made for it."""
