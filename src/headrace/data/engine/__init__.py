"""What stages are made of and run on: chunks, feeds, traced functions and saved state."""
