"""Seeded test matrices: ordinary ones, hard families, and sizes that reach every route."""

import re
from pathlib import Path

import numpy as np
from checks import adjoint, normalized, product, wide

DTYPES = ["float32", "float64", "complex64", "complex128"]

# (stack, order) for each route: a lone lane, one matrix, wide lanes, lanes (the last group not
# full), a matrix for each thread, and panels.
ROUTES = [((), 3), ((), 21), ((131,), 3), ((19,), 13), ((3,), 70), ((), 210)]


def thresholds(most):
    """Orders on both sides of each number in the tuning constants, and of its half for complex."""
    headers = (Path(__file__).parents[1] / "ext/core/tuning").glob("*.hpp")
    code = re.sub(r"//.*", "", "".join(header.read_text("utf-8") for header in headers))
    numbers = {int(number) for number in re.findall(r"(?<![\w.])\d+(?![\w.])", code)}
    sides = {n // parts + step for n in numbers for parts in (1, 2) for step in (-1, 0, 1)}
    return sorted(n for n in sides if 0 < n <= most)


def gaussian(shape, dtype, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=shape)
    return (x + 1j * rng.normal(size=shape) if np.dtype(dtype).kind == "c" else x).astype(dtype)


def hermitian(a):
    """The Hermitian matrices with a's strict lower triangle and the real part of its diagonal."""
    low = np.tril(a, -1)
    return low + adjoint(low) + a.real * np.eye(a.shape[-1], dtype=a.dtype)


def ordinary(shape, dtype, seed=0):
    """Well conditioned, and positive definite if square: every function accepts them."""
    a, (m, n) = gaussian(shape, dtype, seed), shape[-2:]
    a = hermitian(a) if m == n else a
    return (a / np.sqrt(max(m, n, 1)) + 8 * np.eye(m, n)).astype(dtype)


def definite(a):
    """Barely positive definite matrices with the grading, clusters and scale of `a`."""
    scaled, unit = normalized(wide(a))
    n, info = a.shape[-1], np.finfo(a.dtype)
    gram = product(scaled, adjoint(scaled)) * (unit / n)
    gram = gram * (1 + 4 * n * info.eps * np.eye(n)) + np.eye(n) * n * 4 * info.smallest_subnormal
    return hermitian(gram).astype(a.dtype)


def growth(n):
    """Well conditioned, but elimination with row pivoting doubles its last column n − 1 times."""
    a = np.eye(n) - np.tri(n, k=-1)
    a[:, -1] = 1
    return a


class Families:
    """Each public method draws a stack of one kind, in double precision but fit for `dtype`."""

    def __init__(self, rng, count, m, n, dtype, symmetric):
        self._rng, self._shape, self._symmetric = rng, (count, m, n), symmetric
        self._info, self._complex = np.finfo(dtype), np.dtype(dtype).kind == "c"
        self._i, self._j = np.ogrid[:m, :n]
        self._k = np.arange(min(m, n))
        self._ramp = self._k / max(min(m, n) - 1, 1)

    def _entries(self, draw):
        return draw(self._shape) + 1j * draw(self._shape) if self._complex else draw(self._shape)

    def _each(self, low, high):
        return self._rng.uniform(low, high, (self._shape[0], 1, 1))

    def _with_spectrum(self, s):
        k = len(self._k)
        u = np.linalg.qr(self.gaussian()[..., :k]).Q
        if self._symmetric:
            return (u * s * np.where(self._each(-1, 1) > self._ramp, -1, 1)) @ adjoint(u)
        return (u * s) @ adjoint(np.linalg.qr(self.gaussian().mT[..., :k]).Q)

    def _grading(self, index):
        slope = self._each(-0.5, 0.5) * np.log(self._info.tiny)
        return np.exp(slope * index / max(index.max(), 1) - np.maximum(slope, 0))

    def _band(self, lowest, highest):
        return (lowest <= self._i - self._j) & (self._i - self._j <= highest)

    def gaussian(self):
        return self._entries(self._rng.standard_normal)

    def small_integers(self):
        return self._entries(lambda shape: self._rng.integers(-3, 4, shape))

    def signs(self):
        return self._entries(lambda shape: self._rng.integers(-1, 2, shape))

    def sparse_integers(self):
        return self.small_integers() * (self._rng.random(self._shape) < 2 / (len(self._k) + 2))

    def zeros_and_ones(self):
        return self._rng.random(self._shape) < self._each(0, 1)

    def integer_bidiagonal(self):
        return self.signs() * self._band(-1, 0)

    def integer_tridiagonal(self):
        return self.small_integers() * self._band(-1, 1)

    def even_spectrum(self):
        return self._with_spectrum(1 - self._ramp * (1 - self._info.eps))

    def geometric_spectrum(self):
        return self._with_spectrum(self._info.eps ** (self._ramp * self._each(0, 2)))

    def clustered_spectrum(self):
        return self._with_spectrum(1 + self._k % 2 + self._k * self._info.eps ** self._each(0.5, 1))

    def repeated_spectrum(self):
        return self._with_spectrum(np.ceil((self._ramp + 0.01) * self._each(0.1, 3)))

    def one_large_value(self):
        return self._with_spectrum(np.where(self._k, self._info.eps ** self._each(0.5, 1), 1))

    def rank_deficient(self):
        return self._with_spectrum(self._ramp < self._each(0, 1))

    def graded_rows(self):
        return self.gaussian() * self._grading(self._i)

    def graded_columns(self):
        return self.gaussian() * self._grading(self._j)

    def graded_both_ways(self):
        return self.gaussian() * self._grading(self._i + self._j) ** 2

    def graded_band(self):
        return self.graded_both_ways() * self._band(-1, 1)

    def wild_exponents(self):
        return self.gaussian() * 2 ** (
            self._rng.uniform(-0.45, 0.45, self._shape) * self._info.maxexp
        )

    def zero(self):
        return np.zeros(self._shape)

    def constant(self):
        return self.gaussian()[:, :1, :1] * np.ones(self._shape)

    def nearly_identity(self):
        return self._band(0, 0) + self.gaussian() * self._info.eps ** self._each(0.3, 3)

    def permutation(self):
        return self._rng.permuted(np.broadcast_to(self._j, self._shape)[:, :1], axis=-1) == self._i

    def triangular(self):
        return self.gaussian() * np.where(
            self._each(0, 1) < 0.5, self._i <= self._j, self._i >= self._j
        )

    def hollow_tridiagonal(self):
        return self.gaussian() * (abs(self._i - self._j) == 1)

    def arrow(self):
        return self.gaussian() * (self._band(0, 0) | (self._i * self._j == 0))

    def split_blocks(self):
        cut = self._each(0, len(self._k))
        return self.gaussian() * ((self._i < cut) == (self._j < cut))

    def glued_wilkinson(self):
        glue = np.where(np.maximum(self._i, self._j) % 11, 1, self._info.eps ** self._each(0, 1))
        return abs(self._i % 11 - 5) * self._band(0, 0) + glue * (abs(self._i - self._j) == 1)

    def jordan(self):
        return self._band(-1, -1) + np.round(self._each(-2, 2)) * self._band(0, 0)

    def hilbert(self):
        return 1 / (self._i + self._j + self._each(1, 2))

    def pivot_growth(self):
        last = self._j == self._k[-1]
        return np.where(last, 1, self._band(0, 0) - self._each(0.7, 1) * (self._i > self._j))

    def near_overflow(self):
        return self.gaussian() * (float(self._info.max) / 16 / max(self._shape[1:]))

    def near_underflow(self):
        return self.gaussian() * (float(self._info.tiny) * 2 ** self._each(0, 40))

    def subnormal(self):
        return self.gaussian() * (float(self._info.tiny) / 2 ** self._each(2, 12))


FAMILIES = [name for name in vars(Families) if not name.startswith("_")]


def hard(rng, count, m, n, dtype, symmetric=False):
    """A shuffled stack that is drawn evenly from the families, and the family of each member."""
    names = np.resize(rng.permutation(FAMILIES), count)
    rng.shuffle(names)
    stack = np.empty((count, m, n), dtype)
    for name in np.unique(names):
        members = names == name
        stack[members] = getattr(Families(rng, members.sum(), m, n, dtype, symmetric), name)()
    return hermitian(stack) if symmetric else stack, names
