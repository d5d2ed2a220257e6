"""The top-level names of TensorFlow 1 that live elsewhere today."""

_KEPT_THEIR_NAME = {
    "debugging": "check_numerics",
    "errors": "OpError",
    "io": (
        "FixedLenFeature FixedLenSequenceFeature VarLenFeature decode_base64 decode_compressed "
        "encode_base64 parse_single_sequence_example parse_tensor read_file "
        "serialize_tensor write_file"
    ),
    "image": "random_crop",
    "math": (
        "ceil cumprod expm1 floordiv floormod is_finite is_inf is_nan log log1p logical_xor "
        "reciprocal rint rsqrt squared_difference"
    ),
    "random": "truncated_normal",
}

MOVED = {
    **{
        name: f"{namespace}.{name}"
        for namespace, names in _KEPT_THEIR_NAME.items()
        for name in names.split()
    },
    "div_no_nan": "math.divide_no_nan",
    "lin_space": "linspace",
    "mod": "math.floormod",
    "multinomial": "compat.v1.random.multinomial",
    "py_func": "numpy_function",
    "random_gamma": "random.gamma",
    "random_normal": "random.normal",
    "random_shuffle": "random.shuffle",
    "random_uniform": "random.uniform",
    "reverse_v2": "reverse",
    "set_random_seed": "random.set_seed",
    "sparse_reorder": "sparse.reorder",
    "sparse_reshape": "sparse.reshape",
    "sparse_tensor_to_dense": "sparse.to_dense",
    "sparse_to_indicator": "sparse.to_indicator",
    "regex_replace": "strings.regex_replace",
    "string_join": "strings.join",
    "string_strip": "strings.strip",
    "string_to_hash_bucket_fast": "strings.to_hash_bucket_fast",
    "tensor_scatter_add": "tensor_scatter_nd_add",
    "tensor_scatter_update": "tensor_scatter_nd_update",
    "where_v2": "where",
}
