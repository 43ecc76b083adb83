"""Any layout, type or container gives what a clean array gives; bad arguments are named."""

import checks
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from calls import CALLS
from checks import assert_close, assert_same_bits, parts
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import mutually_broadcastable_shapes
from matrices import DTYPES, ROUTES, gaussian, ordinary

import lanewise
from lanewise import linalg

every_call = pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)


def filled(view, x):
    view[...] = x
    return view


def gapped(x):
    room = np.full([2 * n + 1 for n in x.shape], np.nan, x.dtype)
    return filled(room[(slice(1, None, 2),) * x.ndim], x)


def padded(x):
    return filled(np.full((*x.shape[:-1], x.shape[-1] + 3), np.nan, x.dtype)[..., 1:-2], x)


def shifted(x, offset):
    return filled(np.ndarray(x.shape, x.dtype, bytearray(x.nbytes + offset), offset), x)


def field(x):
    """Strides that are not whole entries."""
    return filled(np.zeros(x.shape, [("x", x.dtype), ("other", "f4")])["x"], x)


LAYOUTS = {
    "transposed": lambda x: x.mT.copy().mT if x.ndim > 1 else x,
    "Fortran": np.asfortranarray,
    "reversed": lambda x: np.flip(np.flip(x).copy()),
    "gapped": gapped,
    "padded": padded,
    "read-only": lambda x: np.broadcast_to(x, x.shape),
    "byte-swapped": lambda x: x.astype(x.dtype.newbyteorder()),
    "misaligned": lambda x: shifted(x, 1),
    "field": field,
}


def assert_same_answer(call, got, want):
    (assert_same_bits if call.copies else assert_close)(got, want)


@every_call
@pytest.mark.parametrize("dtype", ["float32", "complex128"])
def test_layouts_change_nothing_and_are_not_changed(call, dtype):
    for stack, n in [((), 1), ((), 2), ((2, 5), 4), *ROUTES[:-1], ((), 101)]:
        operands = call.operands(ordinary((*stack, n, n), dtype))
        want = call.function(*operands)
        for name, layout in LAYOUTS.items():
            views = [layout(x.copy()) for x in operands]
            assert_same_answer(call, call.function(*views), want)
            assert all(map(np.array_equal, views, operands)), name


@every_call
def test_alignment_changes_no_bit(call):
    for stack, n in ROUTES:
        operands = call.operands(ordinary((*stack, n, n), "float32"))
        results = [call.function(*(shifted(x, offset) for x in operands)) for offset in (0, 4, 24)]
        assert_same_bits(results[1], results[0])
        assert_same_bits(results[2], results[0])


@every_call
def test_a_broadcast_stack_is_a_stack_of_copies(call):
    for count, n in [(70, 3), (19, 13), (2, 70)]:
        operands = call.operands(ordinary((n, n), "float64"))
        views = [np.broadcast_to(x, (count, *x.shape)) if x.ndim == 2 else x for x in operands]
        want = call.function(*(view.copy() for view in views))
        assert_close(call.function(*views), want)


@every_call
def test_offsets_beyond_32_bits(call):
    room = np.zeros(2**31 + 2**20, "float32")  # only the pages that are written to exist
    for shape in [(3, 3), (70, 70), (19, 4, 4)]:
        first, *others = call.operands(ordinary(shape, "float32"))
        step = 2**31 // (len(first) - 1) + 16
        view = np.lib.stride_tricks.as_strided(room, first.shape, (4 * step, *first.strides[1:]))
        got = call.function(filled(view, first), *others)
        assert_same_answer(call, got, call.function(first, *others))


@every_call
def test_containers(call):
    operands = call.operands(ordinary((5, 5), "float64"))
    want = call.function(*operands)
    assert isinstance(want[0] if isinstance(want, tuple) else want, np.ndarray | np.generic)
    for contain in (np.ndarray.tolist, lambda x: (pd.DataFrame if x.ndim > 1 else pd.Series)(x)):
        assert_same_answer(call, call.function(*map(contain, operands)), want)
    got = call.function(lanewise.asarray(operands[0]), *operands[1:])
    assert all(type(x) is lanewise.Array for x in (got if isinstance(got, tuple) else [got]))
    assert_same_bits(got, want)


@every_call
@pytest.mark.parametrize("dtype", ["int64", "int8", "uint16"])
def test_integers_count_as_float64(call, dtype):
    entries = 3 * np.eye(4) + 1
    operands = [np.resize(entries[:, : x.shape[-1]], x.shape) for x in call.operands(entries)]
    got, want = call.function(*(x.astype(dtype) for x in operands)), call.function(*operands)
    if parts(got)[0].dtype == dtype or call.function is linalg.trace:  # exact, as in NumPy
        assert np.array_equal(got, want)
    else:
        assert_same_bits(got, want)


def test_booleans_are_factored_as_float64():
    for function in (linalg.inv, linalg.det, linalg.qr, linalg.svd, linalg.eigh, linalg.eig):
        assert_same_bits(function(np.tri(4, dtype=bool)), function(np.tri(4)))


@pytest.mark.parametrize("left", DTYPES)
@pytest.mark.parametrize("right", [*DTYPES, "int32"])
def test_mixed_types_are_promoted(left, right):
    a, b = ordinary((4, 4), left), (4 * gaussian((4, 2), "float64")).astype(right)
    common = np.result_type(a, b)
    for function in (linalg.solve, linalg.matmul):
        assert_same_bits(function(a, b), function(a.astype(common), b.astype(common)))


@pytest.mark.parametrize("dtype", DTYPES)
def test_only_the_lower_triangle_is_read(dtype):
    for stack, n in ROUTES:
        a = ordinary((*stack, n, n), dtype)
        spoiled = np.where(np.tri(n, dtype=bool), a, np.nan)
        for name in ("cholesky", "cholesky upper", "eigh", "eigvalsh"):
            assert_same_bits(CALLS[name](spoiled), CALLS[name](a))
            assert_same_bits(CALLS[name](np.asfortranarray(spoiled)), CALLS[name](a))


@pytest.mark.parametrize("shape", [(0, 0), (5, 0, 0), (0, 3, 3), (2, 0, 3, 3), (0, 3), (4, 3, 0)])
def test_empty_input_gives_what_numpy_gives(shape):
    a = np.zeros(shape, "float32")
    names = ["svdvals", "pinv", "matrix_norm", "qr", "svd"]
    if shape[-1] == shape[-2]:
        names += ["cholesky", "inv", "det", "slogdet", "eigh", "eigvalsh"]
        assert linalg.solve(a, a).shape == shape
    for name in names:
        assert_same_bits(getattr(linalg, name)(a), getattr(np.linalg, name)(a))
    assert_same_bits(linalg.qr(a, mode="complete"), np.linalg.qr(a, mode="complete"))
    assert_same_bits(linalg.matmul(a, a.mT), a @ a.mT)
    assert_same_bits(linalg.matrix_rank(a), np.zeros(shape[:-2], "int64"))


@settings(derandomize=True, deadline=None, database=None, max_examples=150)
@given(
    stacks=mutually_broadcastable_shapes(num_shapes=2, max_dims=3, min_side=0, max_side=5),
    n=st.integers(1, 12),
    columns=st.integers(1, 40),
    dtype=st.sampled_from(DTYPES),
    layouts=st.tuples(*[st.sampled_from(list(LAYOUTS))] * 2),
)
def test_stacks_broadcast(stacks, n, columns, dtype, layouts):
    shapes = (*stacks.input_shapes[0], n, n), (*stacks.input_shapes[1], n, columns)
    a, b = (gaussian(shape, dtype, seed) for seed, shape in enumerate(shapes))
    views = [LAYOUTS[layout](x) for layout, x in zip(layouts, (a, b), strict=True)]
    x, c = linalg.solve(*views), linalg.matmul(*views)
    assert x.shape == c.shape == (*stacks.result_shape, n, columns)
    a_wide, x, size = checks.wide(a), checks.wide(x), checks.norm1(a)
    checks.assert_small(
        {
            "solve": checks.ratio(a, checks.norm1(a_wide @ x - b), size * checks.norm1(x)),
            "matmul": checks.ratio(a, checks.norm1(a_wide @ b - c), size * checks.norm1(b)),
        }
    )


@every_call
@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (np.ma.masked_array, "masked"),
        (scipy.sparse.csr_array, "sparse"),
        (lambda x: x.astype(object), "object"),
        (lambda x: x.astype(np.longdouble), np.dtype(np.longdouble).name),
        (lambda x: x.astype("U4"), "U4"),
        (lambda x: None, "object"),
    ],
    ids=["masked", "sparse", "object", "long double", "text", "None"],
)
def test_what_is_not_plain_numbers_is_refused(call, spoil, cause):
    first, *others = call.operands(np.eye(3))
    with pytest.raises(TypeError, match=rf"^\w+: (x1?|a|l)\b.*{cause}"):
        call.function(spoil(first), *others)


SQUARE_ONLY = ["cholesky", "inv", "det", "slogdet", "eigh", "eigvalsh"]
ANY_MATRIX = ["qr", "svd", "svdvals", "pinv", "matrix_rank", "matrix_norm", "cond", "trace"]


@pytest.mark.parametrize("name", SQUARE_ONLY + ANY_MATRIX)
def test_bad_shapes_are_named(name):
    function = getattr(linalg, name)
    with pytest.raises(ValueError, match=rf"^{name}: expected .*two axes.* x has shape \(3,\)"):
        function(np.ones(3))
    with pytest.raises(ValueError, match=rf"^{name}: x: "):
        function([[1, 2], [3]])
    if name in SQUARE_ONLY:
        with pytest.raises(ValueError, match=rf"^{name}: expected square.* shape \(5, 2, 3\)"):
            function(np.ones((5, 2, 3)))


EYE, STACK = np.eye(3), np.ones((4, 3, 3))


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: linalg.solve(STACK, np.ones((4, 3))), r"x2\[..., None\].*x2 has shape \(4, 3\)"),
        (lambda: linalg.solve(STACK, STACK[:2]), r"broadcast.*\(4, 3, 3\).*\(2, 3, 3\)"),
        (lambda: linalg.solve(EYE, 1.0), r"solve: .*x2 has shape \(\)"),
        (lambda: linalg.matmul(EYE, np.ones((2, 3))), r"matmul: .*\(3, 3\).*\(2, 3\)"),
        (lambda: linalg.tensordot(EYE, np.ones((2, 3))), r"tensordot: .*\(3, 3\).*\(2, 3\)"),
        (lambda: linalg.outer(EYE, EYE[0]), r"outer: .*1-D.*\(3, 3\)"),
        (lambda: linalg.matrix_power(EYE[:2], 2), r"matrix_power: .*square.*\(2, 3\)"),
        (lambda: linalg.qr(EYE, mode="raw"), "qr: mode .*'raw'"),
        (lambda: linalg.matrix_norm(EYE, ord=3), "matrix_norm: ord .*not 3"),
        (lambda: linalg.cond(EYE[:2], 1), r"cond: .*square.*\(2, 3\)"),
        (lambda: linalg.cond(EYE[:0]), "cond: .*not empty"),
        (lambda: linalg.pinv(EYE, rtol=np.nan), "pinv: rtol .*NaN"),
        (lambda: linalg.matrix_rank(STACK, rtol=np.ones(5)), r"broadcast.*\(5,\)"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(ValueError, match=message):
        mistake()
