"""Ops on string tensors."""

from headrace.ops.strings.compressed import *
from headrace.ops.strings.length import *
from headrace.ops.strings.raw import *
