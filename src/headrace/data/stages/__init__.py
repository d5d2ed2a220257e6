"""Dataset stages, one to a file: each a description, and a cursor that passes chunks."""
