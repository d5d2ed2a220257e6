"""TensorFlow's input stack without TensorFlow."""
