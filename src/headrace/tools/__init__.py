"""Whole jobs on record files, which the command line runs: nothing here parses or prints."""
