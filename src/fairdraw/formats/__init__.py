"""All that fairdraw stores: each file's shape, version and migrations, its reader by its writer.

The folders above only fill these types in. docs/reference/formats.md describes the files.
"""
