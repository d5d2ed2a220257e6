"""Learning to Simulate: particle trajectories through py_function, cut into windows."""

import json
from pathlib import Path

from kit import check, floats, ints, save, sequence_example, stub, tf


def write():
    Path("metadata.json").write_text(
        json.dumps({"sequence_length": 30, "dim": 2, "context_mean": [0.0]})
    )

    def steps(*shape):
        return [floats(*shape).tobytes() for _ in range(31)]

    def record(n):
        return sequence_example(
            {"key": n, "particle_type": ints(8, n).tobytes()},
            {"position": steps(n, 2), "step_context": steps(1)},
        )

    save("train.tfrecord", [record(n) for n in (200, 260, 180, 230)])


def load():
    stub("tree", map_structure=tf.nest.map_structure)
    stub("learning_to_simulate.learned_simulator", "learning_to_simulate.noise_utils")
    from learning_to_simulate import train

    return lambda size, mode: train.get_input_fn(".", size, mode, "train")()


@check("exact")
def rollout(make):
    return make(1, "rollout")


@check("exact")
def one_step(make):
    return make(2, "one_step")


@check("random", 100)
def train(make):
    return make(2, "one_step_train")
