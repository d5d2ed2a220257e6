"""Feeds PyTorch: `DataLoader(TorchDataset(dataset), batch_size=None, num_workers=n)`."""

from headrace.values.names import import_extra

import_extra("torch", "torch")

from headrace.torch.dataset import TorchDataset, TorchIterator  # noqa: E402
from headrace.torch.stepping import in_step  # noqa: E402
from headrace.torch.tensors import Ragged, Sparse  # noqa: E402

__all__ = ["Ragged", "Sparse", "TorchDataset", "TorchIterator", "in_step"]
