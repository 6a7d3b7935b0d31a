"""A question, a source that answers it, and the audit of those answers. No Inspect is needed."""
