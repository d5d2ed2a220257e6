"""Op classes, with the names and signatures of TensorFlow's: `Op(scope, inputs..., attrs)`."""

from headrace.ops.arrays import *
from headrace.ops.basic import *
from headrace.ops.branches import *
from headrace.ops.checks import *
from headrace.ops.control import *
from headrace.ops.images import *
from headrace.ops.lists import *
from headrace.ops.loops import *
from headrace.ops.math import *
from headrace.ops.parsing import *
from headrace.ops.queues import *
from headrace.ops.random import *
from headrace.ops.readers import *
from headrace.ops.rows import *
from headrace.ops.segments import *
from headrace.ops.signal import *
from headrace.ops.sparse import *
from headrace.ops.sparse_entries import *
from headrace.ops.strings import *
from headrace.values.names import offer as _offer

_offer(__name__)
