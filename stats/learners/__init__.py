"""Online predictors of the next draw. What they gain shows how predictable a source is."""
