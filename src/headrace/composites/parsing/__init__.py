"""Feature descriptions, and the tensors that parsing and encoding by them give."""
