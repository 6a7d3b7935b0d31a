"""The ways to sort draws into classes, on which a distance is measured."""
