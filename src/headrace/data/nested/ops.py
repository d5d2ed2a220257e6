"""`cardinality()` of a dataset that is known only as its graph or function runs."""

import numpy as np

from headrace.data.engine.stage import Stage
from headrace.data.engine.traits import Trait
from headrace.data.nested.cardinality import cardinality_of
from headrace.data.nested.rules import Many
from headrace.data.nested.spec import Opened
from headrace.data.nested.values import Instances, Runs, regular
from headrace.data.stages.slices import Slices
from headrace.graph.op import Op, Spec
from headrace.graph.signature import In, Out
from headrace.graph.tensor import Tensor
from headrace.values import dtypes
from headrace.values.arrays import Value
from headrace.values.columns import Column, Stacked
from headrace.values.shapes import SCALAR


class DatasetCardinality(Op):
    """The number of a dataset's elements, where that is known without making them."""

    input_dataset = In(dtypes.variant)
    cardinality = Out()

    def infer(self, _: Tensor) -> Spec:
        return dtypes.int64, SCALAR

    def compute(self, dataset: Value) -> Value:
        return np.int64(cardinality_of(dataset))

    def batch(self, datasets: Column) -> Column | None:
        found = regular(datasets)
        if not isinstance(found, Instances):
            return Stacked(found.lengths) if isinstance(found, Runs) else None
        stage: Stage = found.stage
        many = Many.of(stage, found.parameters, found.count)
        while Trait.ONE_TO_ONE in stage.traits:
            stage = stage.inputs[0]
        if isinstance(stage, Opened):
            return self.batch(many.column(stage.dataset))
        return Stacked(many.lengths_of(stage)) if isinstance(stage, Slices) else None
