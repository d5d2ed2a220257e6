"""Finds out what TFRecord files hold, and reports it as data, text, a parser or a web page."""
