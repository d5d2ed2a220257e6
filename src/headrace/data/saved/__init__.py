"""Elements in files: `Dataset.save`, `Dataset.load` and `cache(filename)`."""
