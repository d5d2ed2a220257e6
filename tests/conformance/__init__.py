"""Small programs, and the answers that TensorFlow gave for them."""
