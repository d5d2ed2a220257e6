"""Queue classes, the threads that fill them, and the input functions of TensorFlow 1."""
