"""The stand-in changes a whole process, so each of these runs in one of its own."""

import signal
import subprocess
import sys
import textwrap

import pytest

INSTALL = "import headrace; headrace.install_as_tensorflow()\n"


@pytest.fixture
def python(tmp_path):
    """Saves a program as main.py, runs Python with these arguments, and gives the process."""

    def run(program, *arguments):
        (tmp_path / "main.py").write_text(program)
        command = [sys.executable, *(arguments or ["main.py"])]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    return run


def passes(process):
    assert process.returncode == 0, process.stderr


def test_there_is_one_copy_of_each_module(python):
    program = """
        headrace.install_as_tensorflow()
        import importlib.util, pickle, sys
        from tensorflow.errors import NotFoundError
        import tensorflow as tf, tensorflow.compat.v1 as v1, tensorflow.data.experimental
        from tensorflow.compat.v2.io import gfile
        from tensorflow.compat.v1.io import TFRecordWriter
        from tensorflow import *

        assert NotFoundError is tf.errors.NotFoundError is headrace.errors.NotFoundError
        assert v1 is headrace.compat.v1 and io is headrace.io and gfile is headrace.io.gfile
        assert io.__name__ == io.__spec__.name == "headrace.io"
        for name, module in list(sys.modules.items()):
            assert not name.startswith("tensorflow.") or module is sys.modules[module.__name__]
        assert int(pickle.loads(pickle.dumps(constant))(3)) == 3
        assert tf.__version__.startswith("2.") and headrace.__version__.startswith("0.")
        assert importlib.util.find_spec("tensorflow") and "cast" in dir(tf)
        assert importlib.util.find_spec("tensorflow.keras") is None and not hasattr(tf, "keras")
        try:
            import tensorflow.data.nothing
        except ModuleNotFoundError as error:
            sys.stdout.write(error.name)
    """
    process = python(INSTALL + textwrap.dedent(program))
    passes(process)
    assert process.stdout == "tensorflow.data.nothing"


def test_another_tensorflow_is_hidden_unless_it_is_imported_already(python, tmp_path):
    (tmp_path / "tensorflow.py").write_text("")
    passes(python(INSTALL + "import tensorflow; tensorflow.data"))
    refused = python("import tensorflow\n" + INSTALL)
    assert "RuntimeError: tensorflow is already imported, from" in refused.stderr
    assert str(tmp_path / "tensorflow.py") in refused.stderr


@pytest.mark.parametrize("method", ["spawn", "forkserver"])
def test_started_workers_have_it(python, method):
    program = f"""
        import multiprocessing

        def first():
            import tensorflow as tf
            return int(next(iter(tf.data.Dataset.range(7, 9))))

        if __name__ == "__main__":
            import headrace
            headrace.install_as_tensorflow()
            with multiprocessing.get_context({method!r}).Pool(1) as pool:
                assert pool.apply(first) == 7
    """
    passes(python(textwrap.dedent(program)))


def test_tensorboard_and_transformers_work_beside_it(python):
    program = """
        import tensorflow, torch
        from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
        from torch.utils.tensorboard import SummaryWriter
        from transformers import BertConfig, BertModel

        with SummaryWriter("logs") as writer:
            writer.add_scalar("loss", 0.5, 3)
            writer.add_embedding(torch.eye(2), ["a", "b"])
        (event,) = EventAccumulator("logs").Reload().Scalars("loss")
        assert (event.step, event.value) == (3, 0.5)
        sizes = dict(hidden_size=4, num_hidden_layers=1, num_attention_heads=1, intermediate_size=4)
        states = BertModel(BertConfig(vocab_size=4, **sizes))(torch.tensor([[1, 2]]))[0]
        assert states.shape == (1, 2, 4)
    """
    passes(python(INSTALL + textwrap.dedent(program)))


@pytest.mark.parametrize("start", [["main.py"], ["-m", "main"]])
def test_run_hands_on_arguments_and_the_exit_code_and_reaches_children(python, start):
    program = """
        import subprocess, sys
        import tensorflow as tf

        print(__name__, sys.argv[1:], tf.data.__name__, flush=True)
        subprocess.run([sys.executable, "-c", "from tensorflow import io; print(io.__name__)"])
        sys.exit(7)
    """
    given = ["-m", "x", "--help", "--version", "a b", "--", "-h"]
    process = python(textwrap.dedent(program), "-m", "headrace", "run", *start, *given)
    assert process.stdout == f"__main__ {given} headrace.data\nheadrace.io\n", process.stderr
    assert process.returncode == 7


def test_run_ends_by_the_signal_that_ends_the_program(python):
    process = python("import signal; signal.raise_signal(15)", "-m", "headrace", "run", "main.py")
    assert process.returncode == -signal.SIGTERM


@pytest.mark.parametrize(("given", "said"), [([], "name a script"), (["absent.py"], "absent.py")])
def test_run_without_a_program_is_bad_usage(python, given, said):
    process = python("", "-m", "headrace", "run", *given)
    assert (process.returncode, said in process.stderr) == (2, True)
