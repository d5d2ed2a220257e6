"""The layers that input pipelines use, as in `tf.nn`."""

from headrace.math import (
    in_top_k as in_top_k,
    l2_normalize as l2_normalize,
    log_softmax as log_softmax,
    sigmoid as sigmoid,
    softmax as softmax,
    softplus as softplus,
    softsign as softsign,
    tanh as tanh,
    top_k as top_k,
    zero_fraction as zero_fraction,
)
from headrace.nn.activations import relu as relu
from headrace.nn.blocks import depth_to_space as depth_to_space, space_to_depth as space_to_depth
from headrace.nn.convolutions import conv2d as conv2d, depthwise_conv2d as depthwise_conv2d
from headrace.nn.embedding import embedding_lookup as embedding_lookup
from headrace.nn.pooling import (
    avg_pool as avg_pool,
    avg_pool2d as avg_pool2d,
    max_pool as max_pool,
    max_pool2d as max_pool2d,
)
from headrace.nn.statistics import moments as moments
from headrace.values.names import offer as _offer

_offer(__name__)
