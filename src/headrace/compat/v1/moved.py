"""The top-level names of TensorFlow 1 that live elsewhere today."""

_KEPT_THEIR_NAME = {
    "debugging": (
        "assert_integer assert_proper_iterable assert_same_float_dtype assert_type check_numerics"
    ),
    "errors": "OpError",
    "image": "random_crop",
    "io": (
        "FixedLenFeature FixedLenSequenceFeature SparseFeature VarLenFeature decode_base64 "
        "decode_compressed encode_base64 matching_files parse_single_sequence_example "
        "parse_tensor read_file serialize_tensor write_file"
    ),
    "linalg": "cholesky cross trace",
    "math": (
        "angle betainc ceil confusion_matrix conj cumprod digamma erf erfc expm1 floordiv "
        "floormod igamma igammac imag invert_permutation is_finite is_inf is_nan lgamma log log1p "
        "log_sigmoid logical_xor polygamma real reciprocal rint rsqrt segment_max segment_mean "
        "segment_min segment_prod segment_sum squared_difference unsorted_segment_max "
        "unsorted_segment_mean unsorted_segment_min unsorted_segment_prod unsorted_segment_sqrt_n "
        "unsorted_segment_sum zeta"
    ),
    "random": "truncated_normal",
    "signal": "fft fft2d fft3d ifft ifft2d ifft3d",
}

_SPARSE = (
    "add concat fill_empty_rows maximum merge minimum reduce_max reduce_max_sparse reduce_sum "
    "reduce_sum_sparse reorder reset_shape reshape retain segment_mean segment_sqrt_n segment_sum "
    "slice softmax split to_indicator transpose"
)

MOVED = {
    **{
        name: f"{namespace}.{name}"
        for namespace, names in _KEPT_THEIR_NAME.items()
        for name in names.split()
    },
    **{f"sparse_{name}": f"compat.v1.sparse.{name}" for name in _SPARSE.split()},
    "depth_to_space": "compat.v1.nn.depth_to_space",
    "div_no_nan": "math.divide_no_nan",
    "extract_image_patches": "compat.v1.image.extract_image_patches",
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
    "space_to_depth": "compat.v1.nn.space_to_depth",
    "sparse_tensor_to_dense": "sparse.to_dense",
    "sparse_tensor_dense_matmul": "sparse.sparse_dense_matmul",
    "regex_replace": "strings.regex_replace",
    "string_join": "strings.join",
    "string_strip": "strings.strip",
    "string_to_hash_bucket_fast": "strings.to_hash_bucket_fast",
    "tensor_scatter_add": "tensor_scatter_nd_add",
    "tensor_scatter_update": "tensor_scatter_nd_update",
    "spectral": "signal",
    "bincount": "math.bincount",
    "floor_div": "math.floordiv",
    "matrix_band_part": "linalg.band_part",
    "matrix_determinant": "linalg.det",
    "matrix_diag": "linalg.diag",
    "matrix_diag_part": "linalg.diag_part",
    "matrix_inverse": "linalg.inv",
    "matrix_set_diag": "linalg.set_diag",
    "matrix_solve": "linalg.solve",
    "matrix_transpose": "linalg.matrix_transpose",
    "tensor_scatter_sub": "tensor_scatter_nd_sub",
    "verify_tensor_all_finite": "debugging.assert_all_finite",
    "where_v2": "where",
}
