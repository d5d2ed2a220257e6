"""The datasets of `tf.data.experimental` that are put together from simpler ones."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from headrace import arrays
from headrace.data.dataset import Dataset
from headrace.graph.specs import TensorSpec
from headrace.typing import TensorLike
from headrace.values import nest


def pad_to_cardinality(
    cardinality: TensorLike, mask_key: str = "valid"
) -> Callable[[Dataset], Dataset]:
    """For `apply`: adds dicts of zeros up to that many elements, with False under `mask_key`."""

    def zeros(spec: Any) -> Any:
        if not isinstance(spec, TensorSpec) or not spec.shape.is_fully_defined():
            raise ValueError(f"pad_to_cardinality needs dense values of known shapes, not {spec}")
        return arrays.zeros(spec.shape, spec.dtype)

    def pad(dataset: Dataset) -> Dataset:
        if not isinstance(dataset.element_spec, Mapping):
            raise ValueError(f"pad_to_cardinality needs dicts, not {dataset.element_spec}")
        have, want = int(dataset.cardinality()), int(arrays.constant(cardinality))
        if not 0 <= have <= want:
            raise ValueError(
                f"pad_to_cardinality needs a dataset of a known length of at most {want}, but its "
                f"cardinality is {have}. Use assert_cardinality to state a length."
            )
        filler = {**nest.map_structure(zeros, dataset.element_spec), mask_key: False}
        marked = dataset.map(lambda element: {**element, mask_key: True})
        return marked.concatenate(Dataset.from_tensors(filler).repeat(want - have))

    return pad


def from_list(elements: Sequence[Any], name: str | None = None) -> Dataset:
    """The elements of a list. They have one structure, and their shapes may differ."""
    if not isinstance(elements, list) or not elements:
        raise ValueError("from_list needs a list of at least one element")
    parts = [Dataset.from_tensors(element) for element in elements]
    while len(parts) > 1:  # Joined in pairs, so that the pipeline stays shallow.
        pairs = zip(parts[::2], parts[1::2], strict=False)
        parts = [a.concatenate(b) for a, b in pairs] + parts[len(parts) // 2 * 2 :]
    return parts[0]
