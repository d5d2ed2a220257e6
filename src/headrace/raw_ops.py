"""Every op by TensorFlow's name for it, called with keywords: `raw_ops.StringLength(input=x)`."""

from headrace.graph.raw_functions import raw_function as __getattr__, raw_names as __dir__  # noqa: F401
