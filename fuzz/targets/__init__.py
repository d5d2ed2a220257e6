"""One module for each parser. run.py says what a module must have."""
