"""Rewrites users' functions, so that Python's control flow on tensors becomes ops."""

from headrace.rewriting.calls import converted as converted
