"""Ops on numbers: elementwise functions, reductions, scans and sorting."""

from headrace.ops.math.arithmetic import *
from headrace.ops.math.complex_numbers import *
from headrace.ops.math.functions import *
from headrace.ops.math.histogram import *
from headrace.ops.math.logic import *
from headrace.ops.math.matmul import *
from headrace.ops.math.matrices import *
from headrace.ops.math.reductions import *
from headrace.ops.math.scans import *
from headrace.ops.math.special import *
