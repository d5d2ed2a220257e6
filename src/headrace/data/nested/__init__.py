"""Datasets as elements of other datasets, and the stages that make or take such elements."""
