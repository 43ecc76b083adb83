"""A cell is one call to be timed: a function, a type, shapes, a layout and an interface."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from benchmarks.checks import Array
from benchmarks.operations import OPERATIONS, PROGRAMS, Operation, Shape, load_program

FLOATS = ("float64", "float32", "complex128", "complex64")
INTEGERS = tuple(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64))
DTYPES = (*FLOATS, "float16", "bfloat16", *INTEGERS, "bool")
LAYOUTS = ("C", "F", "transposed", "gapped", "broadcast")
INTERFACES = ("ndarray", "Array", "operator", "patch_numpy")
PRODUCTS = ("product", "epilogue", "pack")
VECTOR_FUNCTIONS = ("vector_norm", "vector_norm_1", "vector_norm_inf", "vecdot", "cross", "outer")


@dataclass(frozen=True)
class Cell:
    function: str
    dtype: str
    shapes: tuple[Shape, ...]
    layout: str = "C"
    interface: str = "ndarray"

    @classmethod
    def parse(cls, function: str, dtype: str, text: str, *style: str) -> "Cell":
        """From `500` (square), `9000x3x3` or `64x256,256x1024`, with usual other operands."""
        operation = OPERATIONS[function]
        shapes = [tuple(map(int, shape.split("x"))) for shape in text.split(",")]
        if text.isdigit() and function not in (*VECTOR_FUNCTIONS, *PROGRAMS):
            shapes[0] *= 2
        if len(shapes) == 1 and operation.second:
            shapes.append(operation.second(shapes[0]))
        shapes.append(shapes[-1][-1:])  # a bias for each column
        return cls(function, dtype, tuple(shapes[: len(operation.operands)]), *style)

    @property
    def operation(self) -> Operation:
        return OPERATIONS[self.function]

    @property
    def size(self) -> str:
        return ",".join("x".join(map(str, shape)) for shape in self.shapes[:2])

    @property
    def problem(self) -> str:
        """All that a peer's time depends on."""
        return f"{self.function} {self.dtype} {self.size} {self.layout}"

    @property
    def count(self) -> int:
        """The number of matrices in the stack."""
        return math.prod(np.broadcast_shapes(*(shape[:-2] for shape in self.shapes)))

    @property
    def dimensions(self) -> tuple[int, int, int]:
        """The rows and columns of the first operand, and the columns of the second."""
        m, n = (1, *self.shapes[0])[-2:]
        matrix_on_right = len(self.shapes) > 1 and len(self.shapes[1]) > 1
        return m, n, self.shapes[1][-1] if matrix_on_right else 1

    @property
    def flops(self) -> float | None:
        if not self.operation.flops:
            return None
        m, n, k = self.dimensions
        if self.operation.family not in PRODUCTS:
            m, n = max(m, n), min(m, n)
        return self.operation.flops(m, n, k) * self.count * (4 if "complex" in self.dtype else 1)

    @property
    def makes_sense(self) -> bool:
        """Whether the function takes this type and these shapes, and the layout applies."""
        if self.function in PROGRAMS:
            return self.layout == "C" and self.dtype == PROGRAMS[self.function][1]
        dtypes = {"matmul": DTYPES, "gemm_int32": ("int8",), "gemm_relu": FLOATS[:2]}
        return (
            self.dtype in dtypes.get(self.function, FLOATS)
            and self.shapes_fit
            and (self.layout != "broadcast" or len(self.shapes[0]) > 2)
            and not (self.interface == "patch_numpy" and self.stays_with_numpy)
        )

    @property
    def stays_with_numpy(self) -> bool:
        return self.dtype == "bfloat16" or self.function in ("diagonal", "matrix_transpose")

    @property
    def shapes_fit(self) -> bool:
        first, (m, n, _) = self.shapes[0], self.dimensions
        if self.function == "outer":
            return all(len(shape) == 1 for shape in self.shapes)
        if self.function in VECTOR_FUNCTIONS:
            return len(set(self.shapes)) == 1 and (self.function != "cross" or n == 3)
        if (len(first) == 1 and self.function != "matmul") or (self.operation.square and m != n):
            return False
        if len(self.shapes) == 1:
            return True
        second = self.shapes[1]
        stacks = zip(first[:-2][::-1], second[:-2][::-1], strict=False)
        return (
            second[-2:][0] == (n if self.operation.family in PRODUCTS else m)
            and all(1 in counts or counts[0] == counts[1] for counts in stacks)
            and (self.function != "tensordot" or len(second) <= 2)
        )

    def make_inputs(self) -> tuple[list[Array], list[Any]]:
        """Contiguous operands, and the reference result if the check needs one."""
        if self.operation.family == "program":
            operands = list(load_program(self.function)[1](self.shapes[0][0]))
        else:
            rng = np.random.default_rng(0)
            kinds = zip(self.operation.operands, self.shapes, strict=True)
            operands = [generate(rng, shape, self.dtype) for generate, shape in kinds]
        reference = self.operation.reference
        return operands, [reference(*self.arrange(operands))] if reference else []

    def arrange(self, operands: list[Array]) -> list[Array]:
        """The operands in this cell's layout. `broadcast` repeats the first one's first matrix."""
        if self.layout == "F":
            return [np.asfortranarray(a) for a in operands]
        if self.layout == "transposed":
            return [a.mT.copy().mT if a.ndim > 1 else a for a in operands]
        if self.layout == "gapped":
            return [np.repeat(a, 2, axis=-1)[..., ::2] for a in operands]
        if self.layout == "broadcast":
            first, *others = operands
            return [np.broadcast_to(first[(0,) * (first.ndim - 2)], first.shape), *others]
        return operands
