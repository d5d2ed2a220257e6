"""Tensors, graphs and the op base class, and how they are traced and run."""
