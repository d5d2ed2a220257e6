"""What the adapters for training share: a consumer's passes over its share, and their states."""
