"""Where replies come from: eval logs, saved files, Python functions and samples to compare with."""
