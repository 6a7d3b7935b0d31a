"""The typed values that pass from the readers to the tests, and from the tests to the audit."""
