"""The layers that input pipelines use, as in `tf.nn`."""

from headrace.math import (
    l2_normalize as l2_normalize,
    sigmoid as sigmoid,
    softmax as softmax,
    tanh as tanh,
)
from headrace.nn.activations import relu as relu
from headrace.nn.convolutions import conv2d as conv2d, depthwise_conv2d as depthwise_conv2d
from headrace.nn.embedding import embedding_lookup as embedding_lookup
from headrace.values.names import offer as _offer

_offer(__name__)
