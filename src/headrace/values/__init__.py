"""What flows through headrace: dtypes, shapes, strings, columns, nests and errors."""
