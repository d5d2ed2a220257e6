"""TensorFlow's image functions, over the image, array and math ops."""
