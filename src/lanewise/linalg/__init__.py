"""The array API's linear algebra extension, and more, on lanewise's own kernels.

Every function takes Arrays, ndarrays, lists or DataFrames. It returns Arrays if any argument is
one, and otherwise what NumPy would. Leading axes are a stack of matrices, and broadcast.
"""

from .._array import Array as _Array
from .._backend import native as _native
from .._options import CURRENT as _CURRENT
from . import _arguments, _product_arguments, _second_look
from ._eig import EigResult as EigResult
from ._eig import eig as eig
from ._eig import eigvals as eigvals
from ._errors import LinAlgError as LinAlgError
from ._factorizations import QRResult as QRResult
from ._factorizations import SlogdetResult as SlogdetResult
from ._factorizations import cholesky as cholesky
from ._factorizations import det as det
from ._factorizations import inv as inv
from ._factorizations import qr as qr
from ._factorizations import slogdet as slogdet
from ._factorizations import solve as solve
from ._factors import CholeskyFactor as CholeskyFactor
from ._factors import LUFactor as LUFactor
from ._factors import LUResult as LUResult
from ._factors import cho_factor as cho_factor
from ._factors import cho_solve as cho_solve
from ._factors import lu as lu
from ._factors import lu_factor as lu_factor
from ._factors import solve_triangular as solve_triangular
from ._least_squares import LstsqResult as LstsqResult
from ._least_squares import lstsq as lstsq
from ._norms import cond as cond
from ._norms import matrix_norm as matrix_norm
from ._norms import vector_norm as vector_norm
from ._packed import Packed as Packed
from ._packed import pack as pack
from ._products import gemm as gemm
from ._products import matmul as matmul
from ._products import matrix_power as matrix_power
from ._products import tensordot as tensordot
from ._spectral import EighResult as EighResult
from ._spectral import SVDResult as SVDResult
from ._spectral import eigh as eigh
from ._spectral import eigvalsh as eigvalsh
from ._spectral import matrix_rank as matrix_rank
from ._spectral import pinv as pinv
from ._spectral import svd as svd
from ._spectral import svdvals as svdvals
from ._structure import diagonal as diagonal
from ._structure import matrix_transpose as matrix_transpose
from ._structure import trace as trace
from ._vectors import cross as cross
from ._vectors import outer as outer
from ._vectors import vecdot as vecdot

_native.connect(_Array, _CURRENT, _arguments.as_floating, _second_look.resolve, _arguments.Chunked)
_native.connect_products(_product_arguments)
