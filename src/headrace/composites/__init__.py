"""What is built from several ops."""
