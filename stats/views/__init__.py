"""The views that distances are measured in. A space's `views` method gives the whole list."""
