"""Random functions of nested `if`s and loops, and what they give, for any TensorFlow-like module.

`python tests/control/programs.py tensorflow 200` checks so many of those that TensorFlow takes.
"""

import importlib
import linecache
import random
import sys

import numpy as np

NUMBERS = ("a", "b", "c")


class Writer:
    """Writes a function of two numbers and a vector.

    A `portable` one lacks what TensorFlow refuses: chained comparisons, a `return` in a nested
    block, and a jump on a tensor out of a Python loop.
    """

    def __init__(self, seed, portable):
        self.portable = portable
        self.random = random.Random(seed)
        self.names = 0

    def number(self, depth=0):
        choose = self.random.choice
        leaf = choose([*NUMBERS, *NUMBERS, "len(row)", "state['n']"])
        if depth > 1 or self.random.random() < 0.4:
            return leaf
        left, right = self.number(depth + 1), self.number(depth + 1)
        return choose(
            [
                f"({left} + {right}) % 23",
                f"({left} * 3 - {right}) % 17",
                f"({left} // 2 + {self.random.randrange(5)})",
                f"({left} if {self.condition(depth + 1)} else {right})",
                f"smaller({left} + a, {right})",
            ]
        )

    def condition(self, depth=0):
        choose = self.random.choice
        plain = choose(
            [
                f"{choose(NUMBERS)} % {self.random.randrange(2, 4)} == 0",
                f"{choose(NUMBERS)} > {self.number(2)}",
                f"2 < {choose(NUMBERS)}" + " <= 11" * (not self.portable),
            ]
        )
        if depth > 1 or self.random.random() < 0.6:
            return plain
        other = self.condition(depth + 1)
        return choose([f"({plain} and {other})", f"({plain} or {other})", f"(not {other})"])

    def block(self, depth, jumps):
        count = self.random.randint(1, 3)
        return [line for _ in range(count) for line in self.statement(depth, jumps)]

    def statement(self, depth, jumps):
        kinds = ["assign", "assign", "store", "write"]
        kinds += ["if", "if", "jump", "while", "range", "rows", "python"] * (depth < 3)
        self.names += 1
        name, target = f"v{self.names}", self.random.choice(NUMBERS)
        in_loop = ["break", "continue", "return"]
        if self.portable:
            in_loop, jumps = in_loop[:2], [jump for jump in jumps if jump != "return" or not depth]
        match self.random.choice(kinds):
            case "assign":
                return [f"{target} = {self.number()} + {target} % 2"]
            case "store":
                return [f"state['n'] = {self.number()} + a % 2"]
            case "write":
                return [f"kept = kept.write(kept.size(), {target})"]
            case "jump" if jumps:
                jump = self.random.choice(jumps).replace("return", f"return a, b, {target}, row")
                before = self.block(3, jumps) if self.random.random() < 0.5 else []
                return [f"if {self.condition()}:", *indented([*before, jump])]
            case "if" | "jump":
                jumps = [jump for jump in jumps if jump != "return" or not self.portable]
                lines = [f"if {self.condition()}:", *indented(self.block(depth + 1, jumps))]
                other = ["else:", *indented(self.block(depth + 1, jumps))]
                return lines + other * self.random.randrange(2)
            case "while":
                head = [f"{name} = {target} % 5", f"while {name} > 0:", f"    {name} -= 1"]
            case "range":
                head = [f"for {name} in range({target} % 4):", f"    {target} += {name}"]
            case "rows":
                head = [f"for {name} in row:", f"    {target} = ({target} + {name}) % 19"]
            case _:
                head = [f"for {name} in (1, 2):", f"    {target} += {name}"]
                in_loop *= not self.portable
        lines = head + indented(self.block(depth + 1, in_loop))
        has_else = not self.portable and self.random.random() < 0.2
        return lines + (["else:", *indented(self.block(3, jumps))] if has_else else [])

    def source(self):
        body = [
            "c, state = a + b, {'n': b}",
            "kept = tf.TensorArray(tf.int32, size=0, dynamic_size=True, element_shape=[])",
            *self.block(0, ["return"]),
            *self.block(0, ["return"]),
            "return a, b, c + state['n'], kept.stack()",
        ]
        helper = ["def smaller(x, y):", "    if x < y:", "        return x", "    return y"]
        return "\n".join([*helper, "def program(a, b, row):", *indented(body), ""])


def indented(lines):
    return [f"    {line}" for line in lines]


def defined(source, name, tf):
    """The program, made as a notebook makes a cell's functions."""
    linecache.cache[name] = len(source), None, source.splitlines(keepends=True), name
    namespace = {"tf": tf, "__name__": "cell"}
    exec(compile(source, name, "exec"), namespace)
    return namespace["program"]


def elements(count=12):
    rng = np.random.default_rng(0)
    sizes = rng.integers(0, 5, count, np.int32)
    return (
        *rng.integers(0, 20, (2, count), np.int32),
        rng.integers(0, 9, (count, 4), np.int32),
        sizes,
    )


def listed(results):
    return [[np.asarray(part).tolist() for part in result] for result in results]


def check(tf, seed, portable):
    """The dataset of one program, after comparing it with plain calls on eager tensors."""
    source = Writer(seed, portable).source()
    program = defined(source, f"<program {seed}>", tf)
    inputs = tf.data.Dataset.from_tensor_slices(elements()).map(lambda a, b, r, n: (a, b, r[:n]))
    dataset = inputs.map(program)
    assert listed(dataset) == listed(program(*element) for element in inputs), source
    return dataset


if __name__ == "__main__":
    module, count, refused = importlib.import_module(sys.argv[1]), int(sys.argv[2]), 0
    for number in range(count):
        try:
            check(module, number, portable=True)
        except TypeError:  # TensorFlow does not convert one conditional expression in another.
            refused += 1
    print(f"{count - refused} programs agree, and {refused} are refused")
