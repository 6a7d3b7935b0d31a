"""The `local/` provider: a transformers model in this process, made for many short replies."""
