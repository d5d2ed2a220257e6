"""Datasets of the rows in CSV files."""
