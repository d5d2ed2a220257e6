"""`Dataset`: TensorFlow's methods, as argument handling over the stages."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from headrace.data import dataset_ops
from headrace.data.described import Described
from headrace.data.engine.depth import check_depth
from headrace.data.engine.padding import Padder
from headrace.data.engine.stacking import Stacker
from headrace.data.engine.stage import AUTOTUNE, INFINITE, UNKNOWN, Stage
from headrace.data.explain import explain
from headrace.data.graph_iterator import GraphIterator
from headrace.data.iterator import Iterator
from headrace.data.nested.flat_map import flat_map
from headrace.data.nested.groups import Groups, Reduced, keyed
from headrace.data.nested.ops import DatasetCardinality
from headrace.data.nested.spec import DatasetSpec, holds_datasets, not_an_array
from headrace.data.nested.window import Window
from headrace.data.saved import loading, saving
from headrace.data.saved.cache import FileCache
from headrace.data.stages.batch import Batch
from headrace.data.stages.bucket import Bucket, bucket_stackers
from headrace.data.stages.cache import Cache
from headrace.data.stages.choose import Choose
from headrace.data.stages.concatenate import Concatenate
from headrace.data.stages.endless import Counter, Random
from headrace.data.stages.filter import Filter
from headrace.data.stages.generator import Generator, signature_layout
from headrace.data.stages.ignore_errors import Allowance, IgnoreErrors
from headrace.data.stages.interleave import Interleave
from headrace.data.stages.list_files import FileNames
from headrace.data.stages.map import Map
from headrace.data.stages.measure import Measure
from headrace.data.stages.options import Options, WithOptions, options_of
from headrace.data.stages.prefetch import Prefetch
from headrace.data.stages.ragged import as_ragged
from headrace.data.stages.range import Range
from headrace.data.stages.rebatch import rebatch
from headrace.data.stages.repeat import Repeat
from headrace.data.stages.sample import Sample
from headrace.data.stages.scan import Scan
from headrace.data.stages.shard import Shard
from headrace.data.stages.shuffle import Shuffle
from headrace.data.stages.skip import Skip
from headrace.data.stages.slices import Slices, Tensors
from headrace.data.stages.take import Take
from headrace.data.stages.take_while import TakeWhile
from headrace.data.stages.unbatch import Unbatch
from headrace.data.stages.zip import Enumerate, Zip
from headrace.data.traced_iteration import TracedIterator
from headrace.graph.conversion import to_tensor
from headrace.graph.graph import executing_eagerly
from headrace.graph.tensor import CompositeTensor, Tensor
from headrace.graph.tracing import is_tracing
from headrace.typing import DTypeLike, TensorLike
from headrace.values import dtypes, nest
from headrace.values.names import missing_name, unsupported


class _NamesWhatIsMissing(type):
    if not TYPE_CHECKING:  # A type checker that saw this would let every misspelt name pass.

        def __getattr__(cls, name: str) -> Any:
            raise missing_name("Dataset", name)


class Dataset(Described, CompositeTensor, metaclass=_NamesWhatIsMissing):
    """A sequence of elements, each a tensor, a dataset, or dicts and tuples of those.

    Methods give a new dataset and read nothing. The order never depends on threads, so `name`,
    `num_parallel_calls` and `deterministic` are only hints.
    """

    def __init__(self, stage: Stage) -> None:
        check_depth(stage.depth)
        self.stage = stage

    @property
    def _variant_tensor(self) -> Stage:
        """What a subclass written for TensorFlow hands to this constructor."""
        return self.stage

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            raise missing_name("Dataset", name)

    # Sources

    @staticmethod
    def from_tensor_slices(tensors: Any, name: str | None = None) -> Dataset:
        """The rows of some tensors, which must have the same first size."""
        return Dataset(Slices(tensors))

    @staticmethod
    def from_tensors(tensors: Any, name: str | None = None) -> Dataset:
        """One element."""
        return Dataset(Tensors(tensors))

    @staticmethod
    def from_generator(
        generator: Callable[..., Any],
        output_types: Any = None,
        output_shapes: Any = None,
        args: Sequence[TensorLike] | None = None,
        output_signature: Any = None,
        name: str | None = None,
    ) -> Dataset:
        """What `generator(*args)` yields. It is called anew for each pass."""
        layout = signature_layout(output_signature, output_types, output_shapes)
        return Dataset(Generator(generator, () if args is None else args, layout))

    @staticmethod
    def range(
        *args: TensorLike, output_type: DTypeLike = dtypes.int64, name: str | None = None
    ) -> Dataset:
        """The numbers that Python's `range` gives for these arguments."""
        if not 1 <= len(args) <= 3:
            raise ValueError(f"range takes 1 to 3 arguments, not {len(args)}")
        start, stop, step = (0, args[0], 1) if len(args) == 1 else (*args, 1)[:3]
        return Dataset(Range(start, stop, step, dtypes.as_dtype(output_type)))

    @staticmethod
    def counter(
        start: TensorLike = 0,
        step: TensorLike = 1,
        dtype: DTypeLike = dtypes.int64,
        name: str | None = None,
    ) -> Dataset:
        """`start`, `start + step` and so on, without end."""
        stage = Counter(start, step, dtypes.as_dtype(dtype))
        if stage.step.dtype.is_integer:
            return Dataset(stage)
        # Each sum is rounded before the next step is added.
        steps = Dataset.from_tensors(stage.step).repeat()
        return steps.scan(stage.start, lambda total, each: (total + each, total))

    @staticmethod
    def random(
        seed: TensorLike | None = None,
        rerandomize_each_iteration: bool | None = None,
        name: str | None = None,
    ) -> Dataset:
        """Random int64 below 2 ** 32, without end. A seed alone gives TensorFlow's numbers."""
        return Dataset(Random(seed, bool(rerandomize_each_iteration)))

    @staticmethod
    def list_files(
        file_pattern: TensorLike | os.PathLike[str],
        shuffle: bool | None = None,
        seed: TensorLike | None = None,
        name: str | None = None,
    ) -> Dataset:
        """The names that match one or more patterns: shuffled, or with `shuffle=False`, sorted."""
        names = Dataset(FileNames(file_pattern))
        return names.shuffle(UNKNOWN, seed) if shuffle is None or shuffle else names

    @staticmethod
    def load(
        path: TensorLike | os.PathLike[str],
        element_spec: Any = None,
        compression: str | None = None,
        reader_func: Callable[[Dataset], Dataset] | None = None,
        wait: bool = False,
    ) -> Dataset:
        """What `save` wrote, here or in TensorFlow. The spec and the compression are recognised.

        `reader_func` makes one dataset of the dataset of shards; without it they are interleaved.
        With `wait`, this returns once the folder holds a finished save.
        """
        return Dataset(loading.load(path, element_spec, compression, reader_func, wait))

    @staticmethod
    def zip(*args: Any, datasets: Any = None, name: str | None = None) -> Dataset:
        """Elements of several datasets side by side, in the structure that those are given in."""
        if bool(args) == (datasets is not None):
            raise TypeError("zip takes its datasets either by position or as `datasets`")
        given = datasets if not args else args[0] if len(args) == 1 else args
        if isinstance(given, list):
            raise TypeError("zip takes a tuple or a dict of datasets, and not a list")
        return Dataset(Zip(nest.map_structure(_stage_of, given)))

    @staticmethod
    def sample_from_datasets(
        datasets: Sequence[Dataset],
        weights: TensorLike | Dataset | None = None,
        seed: TensorLike | None = None,
        stop_on_empty_dataset: bool = False,
        rerandomize_each_iteration: bool | None = None,
    ) -> Dataset:
        """Each element from a dataset drawn at random, with a chance as large as its weight."""
        if isinstance(weights, Dataset):
            raise unsupported("sample_from_datasets", "a dataset as weights")
        stages = [_stage_of(dataset) for dataset in datasets]
        redraw = bool(rerandomize_each_iteration)
        return Dataset(Sample(stages, weights, seed, stop_on_empty_dataset, redraw))

    @staticmethod
    def choose_from_datasets(
        datasets: Sequence[Dataset], choice_dataset: Dataset, stop_on_empty_dataset: bool = True
    ) -> Dataset:
        """Each element from the dataset whose index is the next element of `choice_dataset`."""
        stages = [_stage_of(dataset) for dataset in datasets]
        return Dataset(Choose(stages, _stage_of(choice_dataset), bool(stop_on_empty_dataset)))

    # Functions of each element

    def map(
        self,
        map_func: Callable[..., Any],
        num_parallel_calls: TensorLike | None = None,
        deterministic: bool | None = None,
        synchronous: bool | None = None,
        use_unbounded_threadpool: bool = False,
        name: str | None = None,
    ) -> Dataset:
        """The function's result for each element. It is traced now, and runs on whole chunks.

        If it has a `numpy_function` or `py_function`, `num_parallel_calls` of those run at once.
        """
        return Dataset(Map(self.stage, map_func, num_parallel_calls))

    def filter(self, predicate: Callable[..., Any], name: str | None = None) -> Dataset:
        """The elements for which the predicate gives True."""
        return Dataset(Filter(self.stage, predicate))

    def scan(
        self, initial_state: Any, scan_func: Callable[[Any, Any], Any], name: str | None = None
    ) -> Dataset:
        """The results of `state, result = scan_func(state, element)` for each element."""
        return Dataset(Scan(self.stage, initial_state, scan_func))

    def flat_map(self, map_func: Callable[..., Dataset], name: str | None = None) -> Dataset:
        """The elements of the dataset that the function makes of each element, in order."""
        return Dataset(flat_map(self.stage, map_func))

    def interleave(
        self,
        map_func: Callable[..., Dataset],
        cycle_length: TensorLike | None = None,
        block_length: TensorLike | None = None,
        num_parallel_calls: TensorLike | None = None,
        deterministic: bool | None = None,
        name: str | None = None,
    ) -> Dataset:
        """Like `flat_map`, but takes `block_length` elements in turn from `cycle_length` datasets.

        Without a `cycle_length`, that is the machine's number of cores.
        """
        if isinstance(cycle_length, int) and cycle_length == AUTOTUNE:
            cycle_length = None
        lengths = cycle_length, 1 if block_length is None else block_length
        parallel = num_parallel_calls is not None
        return Dataset(Interleave("interleave", self.stage, map_func, *lengths, parallel))

    # Batches

    def batch(
        self,
        batch_size: TensorLike,
        drop_remainder: TensorLike = False,
        num_parallel_calls: TensorLike | None = None,
        deterministic: bool | None = None,
        name: str | None = None,
    ) -> Dataset:
        """Runs of `batch_size` elements, stacked along a new first axis."""
        stacker = Stacker(self.stage.layout)
        return Dataset(Batch("batch", self.stage, batch_size, drop_remainder, stacker))

    def padded_batch(
        self,
        batch_size: TensorLike,
        padded_shapes: Any = None,
        padding_values: Any = None,
        drop_remainder: TensorLike = False,
        name: str | None = None,
    ) -> Dataset:
        """Batches of elements padded to `padded_shapes`, or where that is None, to the largest."""
        padder = Padder(self.stage.layout, padded_shapes, padding_values)
        return Dataset(Batch("padded_batch", self.stage, batch_size, drop_remainder, padder))

    def ragged_batch(
        self,
        batch_size: TensorLike,
        drop_remainder: TensorLike = False,
        row_splits_dtype: DTypeLike = dtypes.int64,
        name: str | None = None,
    ) -> Dataset:
        """Batches in which each tensor whose static shape has an unknown size is ragged."""

        stage = as_ragged(self.stage, dtypes.as_dtype(row_splits_dtype))
        stacker = Stacker(stage.layout)
        return Dataset(Batch("ragged_batch", stage, batch_size, drop_remainder, stacker))

    def bucket_by_sequence_length(
        self,
        element_length_func: Callable[..., Any],
        bucket_boundaries: Sequence[int],
        bucket_batch_sizes: Sequence[int],
        padded_shapes: Any = None,
        padding_values: Any = None,
        pad_to_bucket_boundary: bool = False,
        no_padding: bool = False,
        drop_remainder: bool = False,
        name: str | None = None,
    ) -> Dataset:
        """Padded batches of elements whose lengths lie between the same two boundaries."""
        boundaries, sizes = list(map(int, bucket_boundaries)), list(map(int, bucket_batch_sizes))
        layout = self.stage.layout
        stacker = Stacker(layout) if no_padding else Padder(layout, padded_shapes, padding_values)
        stackers = bucket_stackers(stacker, boundaries, pad_to_bucket_boundary)
        measured = Measure("element_length_func", self.stage, element_length_func)
        return Dataset(Bucket(measured, boundaries, sizes, stackers, drop_remainder))

    def unbatch(self, name: str | None = None) -> Dataset:
        """The rows of each element."""
        return Dataset(Unbatch(self.stage))

    def rebatch(
        self, batch_size: TensorLike, drop_remainder: bool = False, name: str | None = None
    ) -> Dataset:
        """The rows of these batches in batches of another size, or of each in a list in turn."""
        return Dataset(rebatch(self.stage, batch_size, bool(drop_remainder)))

    # Datasets as elements

    def window(
        self,
        size: TensorLike,
        shift: TensorLike | None = None,
        stride: TensorLike = 1,
        drop_remainder: TensorLike = False,
        name: str | None = None,
    ) -> Dataset:
        """Runs of `size` elements, `stride` apart, with a dataset in the place of each tensor.

        Each starts `shift` elements after the one before, or without that, `size`.
        """
        return Dataset(Window(self.stage, size, shift, stride, drop_remainder))

    def group_by_window(
        self,
        key_func: Callable[..., TensorLike],
        reduce_func: Callable[[Tensor, Dataset], Dataset],
        window_size: TensorLike | None = None,
        window_size_func: Callable[[Tensor], TensorLike] | None = None,
        name: str | None = None,
    ) -> Dataset:
        """The elements of `reduce_func(key, window)` for each window of elements with one key."""
        if (window_size is None) == (window_size_func is None):
            raise ValueError("give either window_size or window_size_func")
        groups = Groups(keyed(self.stage, key_func, window_size_func or window_size))
        return Dataset(Reduced(groups, reduce_func))

    # Order and amount

    def shuffle(
        self,
        buffer_size: TensorLike,
        seed: TensorLike | None = None,
        reshuffle_each_iteration: bool | None = True,
        name: str | None = None,
    ) -> Dataset:
        """Each element drawn from the next `buffer_size`. A seed's order is not TensorFlow's."""
        reshuffle = reshuffle_each_iteration is None or bool(reshuffle_each_iteration)
        return Dataset(Shuffle(self.stage, buffer_size, seed, reshuffle))

    def repeat(self, count: TensorLike | None = None, name: str | None = None) -> Dataset:
        """`count` passes over the elements, or with None or -1, no end of them."""
        return Dataset(Repeat(self.stage, count))

    def take(self, count: TensorLike, name: str | None = None) -> Dataset:
        """The first `count` elements, or with -1, all."""
        return Dataset(Take(self.stage, count))

    def take_while(self, predicate: Callable[..., Any], name: str | None = None) -> Dataset:
        """The elements before the first for which the predicate gives False."""
        return Dataset(TakeWhile(self.stage, predicate))

    def skip(self, count: TensorLike, name: str | None = None) -> Dataset:
        """All but the first `count` elements, or with -1, none."""
        return Dataset(Skip(self.stage, count))

    def shard(self, num_shards: TensorLike, index: TensorLike, name: str | None = None) -> Dataset:
        """The elements whose position is `index` modulo `num_shards`."""
        return Dataset(Shard(self.stage, num_shards, index))

    def concatenate(self, dataset: Dataset, name: str | None = None) -> Dataset:
        """These elements, and then those of the other dataset."""
        return Dataset(Concatenate(self.stage, _stage_of(dataset)))

    def enumerate(self, start: TensorLike = 0, name: str | None = None) -> Dataset:
        """Pairs of a position, counted from `start`, and an element."""
        return Dataset(Enumerate(self.stage, start))

    def ignore_errors(
        self,
        log_warning: bool = False,
        name: str | None = None,
        *,
        max_errors: int | None = None,
        max_share: float | None = None,
    ) -> Dataset:
        """The elements that do not fail. A warning counts the rest; `log_warning` logs each.

        A pass that loses more than `max_errors`, or `max_share` of all, raises DataLossError.
        """
        return Dataset(IgnoreErrors(self.stage, log_warning, Allowance(max_errors, max_share)))

    # How it runs

    def cache(
        self, filename: TensorLike | os.PathLike[str] = "", name: str | None = None
    ) -> Dataset:
        """The same elements, kept once a pass has reached the end: in memory, or in a file.

        The file is `filename` + ".headrace-cache". While it is there, the input is not run.
        """
        if filename is None or (isinstance(filename, str | bytes) and not filename):
            return Dataset(Cache(self.stage))
        return Dataset(FileCache(self.stage, filename))

    def prefetch(self, buffer_size: TensorLike, name: str | None = None) -> Dataset:
        """The same elements, made on a thread that keeps at least `buffer_size` of them ready."""
        return Dataset(Prefetch(self.stage, buffer_size))

    def with_options(self, options: Options, name: str | None = None) -> Dataset:
        """The same elements, with options for the whole pipeline."""
        return Dataset(WithOptions(self.stage, options))

    def options(self) -> Options:
        """The options that have been set so far."""
        return options_of(self.stage)

    def apply(self, transformation_func: Callable[[Dataset], Dataset]) -> Dataset:
        """`transformation_func(self)`, for use in a chain of methods."""
        _stage_of(result := transformation_func(self))
        return result

    # What is known before it runs

    @property
    def element_spec(self) -> Any:
        """The structure, dtypes and static shapes of each element."""
        return self.stage.layout.structure

    @property
    def type_spec(self) -> DatasetSpec:
        """What is known of this dataset where it is part of an element."""
        return DatasetSpec.of_stage(self.stage)

    def cardinality(self) -> Tensor:
        """The number of elements, or INFINITE_CARDINALITY, or UNKNOWN_CARDINALITY."""
        count = self.stage.cardinality()
        if count == UNKNOWN and self.stage.symbolic:
            return DatasetCardinality.apply(*self.type_spec.to_components(self))
        return to_tensor(np.int64(count))

    def explain(self) -> str:
        """The stages, and for each function whether it runs on chunks or what in it loops.

        An op that loops only for some shapes of data is listed once a pass has met those.
        """
        return explain(self.stage)

    def __len__(self) -> int:
        count = self.stage.cardinality()
        if count < 0:
            raise TypeError(
                f"the dataset's length is {'infinite' if count == INFINITE else 'unknown'}"
            )
        return count

    def __bool__(self) -> bool:
        return True

    def __repr__(self) -> str:
        return f"<Dataset {self.stage.name} element_spec={self.element_spec}>"

    # Running it

    def _traced_steps(self) -> Any:
        return TracedIterator.over(self.stage)._traced_steps()

    def __iter__(self) -> Iterator:
        if is_tracing():
            return cast(Iterator, TracedIterator.over(self.stage))
        return self._iterator(numpy=False)

    def as_numpy_iterator(self) -> Iterator:
        """An iterator whose elements are NumPy arrays that belong to the caller."""
        if holds_datasets(self.stage.layout):
            raise not_an_array()
        return self._iterator(numpy=True)

    def _iterator(self, numpy: bool) -> Iterator:
        if not executing_eagerly():
            raise RuntimeError(
                "Python cannot iterate over a dataset inside a graph or a traced function: use "
                "reduce, get_single_element or compat.v1.data.make_one_shot_iterator"
            )
        return Iterator(self.stage, numpy)

    def get_single_element(self, name: str | None = None) -> Any:
        """The only element."""
        stage = self.stage
        return stage.layout.pack(dataset_ops.DatasetToSingleElement.apply(stage.symbolic, stage))

    def reduce(
        self, initial_state: Any, reduce_func: Callable[[Any, Any], Any], name: str | None = None
    ) -> Any:
        """The state after `state = reduce_func(state, element)` for each element."""
        return dataset_ops.reduced(self.stage, initial_state, reduce_func)

    def save(
        self,
        path: TensorLike | os.PathLike[str],
        compression: str | None = None,
        shard_func: Callable[..., TensorLike] | None = None,
        checkpoint_args: None = None,
    ) -> Any:
        """Write the elements to a folder, in TensorFlow's format. It changes only if all succeed.

        `compression` is "GZIP", "ZLIB" or "SNAPPY". `shard_func` gives each element's shard.
        """
        if checkpoint_args:
            raise unsupported("save", "checkpoint_args")
        return saving.save(self.stage, path, compression, shard_func)

    def make_one_shot_iterator(self) -> Iterator | GraphIterator:
        """TensorFlow 1's iterator, whose `get_next()` a Session runs. Outside a graph: `iter`."""
        return iter(self) if executing_eagerly() else GraphIterator.over(self.stage, True)

    def make_initializable_iterator(self) -> GraphIterator:
        """TensorFlow 1's iterator that starts, with fed values, when its `initializer` is run."""
        if executing_eagerly():
            raise RuntimeError("an initializable iterator needs a graph: use iter(dataset)")
        return GraphIterator.over(self.stage, False)


DatasetSpec.value_type = Dataset


def _stage_of(dataset: Any) -> Stage:
    if not isinstance(dataset, Dataset):
        raise TypeError(f"expected a Dataset, but got {dataset!r}")
    return dataset.stage
