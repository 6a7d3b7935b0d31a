"""Work out which columns hold the replies, and account for those that were not chosen."""
