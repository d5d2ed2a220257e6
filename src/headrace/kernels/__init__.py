"""Compiled byte loops over plain buffers. They know nothing of tensors or files."""
