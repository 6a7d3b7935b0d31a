"""`--against`: find a sample's cell for each of ours, and compare the two."""
