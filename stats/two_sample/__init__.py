"""Whether two samples of draws differ, and by how much."""
