"""`tf.experimental`, as far as input code uses it."""

from headrace.data.nested.optional import Optional as Optional
from headrace.values.names import offer as _offer

_offer(__name__)
