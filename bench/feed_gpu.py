#!/usr/bin/env python3
"""Does headrace keep a GPU busy? Real training steps, beside the same steps on data already there.

It then gives each job's rate on one thread and up to all. ResNet-50 and the loader to compare with
come from torchvision. With `--model tiny --device cpu` the script needs only torch, and shows
nothing but that it runs.

    python bench/feed_gpu.py [JOB ...] [--device cuda] [--model resnet50] [--seconds 6]
"""

import argparse
import io
import time
from functools import partial
from itertools import repeat

import numpy as np
import torch
from PIL import Image
from torch.utils.data import DataLoader
from workloads import DATASET_JOBS, endless, files_for

import headrace as tf
from headrace.torch import TorchDataset

CORES = tf.limits.thread_count()
IMAGENET = DATASET_JOBS["imagenet"]


class PlainTorch(torch.utils.data.Dataset):
    """What a PyTorch user would write instead: Pillow and torchvision in worker processes."""

    def __init__(self):
        from torchvision import transforms

        rng = np.random.default_rng(0)
        self.jpegs = [IMAGENET.jpeg(rng) for _ in range(128)]
        self.transform = transforms.Compose(
            [
                transforms.RandomResizedCrop(224),
                transforms.RandomHorizontalFlip(),
                transforms.ToTensor(),
                transforms.Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225]),
            ]
        )

    def __len__(self):
        return 1 << 20

    def __getitem__(self, index):
        image = Image.open(io.BytesIO(self.jpegs[index % len(self.jpegs)]))
        return self.transform(image).permute(1, 2, 0), index % 1000


def resnet50():
    from torchvision import models

    return models.resnet50()


def tiny():
    return torch.nn.Sequential(torch.nn.Conv2d(3, 1000, 1, stride=224), torch.nn.Flatten())


MODELS = {"resnet50": resnet50, "tiny": tiny}


def training_step(model, device):
    model = model.to(device, memory_format=torch.channels_last)
    optimizer = torch.optim.SGD(model.parameters(), 0.01, 0.9)

    def step(batch):
        images, labels = (part.to(device, non_blocking=True) for part in batch)
        with torch.autocast(device.type, torch.bfloat16):
            loss = torch.nn.functional.cross_entropy(model(images.permute(0, 3, 1, 2)), labels)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        return len(labels)

    return step


def copy_first_rows(device, batch):
    """A consumer that costs next to nothing, so that the pipeline sets the pace."""
    parts = tf.nest.flatten(batch)
    for part in parts[:2]:
        torch.as_tensor(part[:1]).to(device, non_blocking=True)
    return len(parts[0])


def report(title, batches, step, warm_steps, device, seconds):
    """Print the rate, and the cores that this process used for it."""
    synchronize = torch.get_device_module(device).synchronize
    batches = iter(batches)
    for _ in range(warm_steps):
        step(next(batches))
    synchronize()
    count, start, cpu = 0, time.perf_counter(), time.process_time()
    while time.perf_counter() - start < seconds:
        count += step(next(batches))
    synchronize()
    took = time.perf_counter() - start
    cores = (time.process_time() - cpu) / took
    print(f"{title}: {count / took:,.0f} a second on {cores:.1f} cores", flush=True)


def train(model_name, device, seconds):
    step, size = training_step(MODELS[model_name](), device), IMAGENET.batch
    timed = partial(report, step=step, device=device, seconds=seconds)
    images, labels = torch.randn(size, 224, 224, 3), torch.zeros(size, dtype=torch.int64)
    timed("data on the device", repeat((images.to(device), labels.to(device))), warm_steps=15)

    dataset, pin = IMAGENET.dataset(tf, files_for("imagenet")), device.type == "cuda"
    timed("headrace, no workers", TorchDataset(dataset, device=device), warm_steps=5)
    workers = max(CORES - 2, 1)
    in_workers = partial(DataLoader, num_workers=workers, pin_memory=pin)
    timed = partial(timed, warm_steps=2 * workers + 2)
    timed(f"headrace, {workers} workers", in_workers(TorchDataset(dataset), None))
    if model_name == "resnet50":
        timed(f"torchvision, {workers} workers", in_workers(PlainTorch(), size))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=", ".join(DATASET_JOBS))
    parser.add_argument("--device", type=torch.device, default="cuda")
    parser.add_argument("--model", choices=MODELS, default="resnet50")
    parser.add_argument("--seconds", type=float, default=6, help="for each training run")
    args = parser.parse_args()
    torch.backends.cudnn.benchmark = True
    train(args.model, args.device, args.seconds)
    step = partial(copy_first_rows, args.device)
    for name in args.jobs or DATASET_JOBS:
        for threads in sorted({min(2**power, CORES) for power in range(CORES.bit_length() + 1)}):
            tf.limits.threads = threads
            title = f"{name}, {threads} threads"
            report(title, endless(tf, name), step, 3, args.device, args.seconds / 4)


if __name__ == "__main__":
    main()
