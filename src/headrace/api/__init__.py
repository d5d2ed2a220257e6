"""The functions and classes at the top level of `headrace`."""

from headrace.api.calculating import *
from headrace.api.checks import *
from headrace.api.composite_types import *
from headrace.api.core import *
from headrace.api.graph_types import *
from headrace.api.protos import *
from headrace.api.text import *
from headrace.composites.arrays import *
from headrace.composites.control import *
from headrace.composites.tensor_array import *
