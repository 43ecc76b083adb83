"""The array API standard over NumPy storage, with linear algebra on our own SIMD kernels."""

from math import e as e
from math import inf as inf
from math import nan as nan
from math import pi as pi

from . import _threadpoolctl  # Importing it registers our pool.
from . import fft as fft
from . import linalg as linalg
from ._array import Array as Array
from ._config import show_config as show_config
from ._creation import *
from ._data_types import *
from ._elementwise import *
from ._extras import *
from ._indexing import *
from ._inspection import __array_namespace_info__ as __array_namespace_info__
from ._manipulation import *
from ._numpy import routes as _routes  # Importing it fills in the routes.
from ._numpy.patch import patch_numpy as patch_numpy
from ._options import options as options
from ._searching import *
from ._sets import *
from ._sorting import *
from ._statistics import *
from ._utility import *
from .linalg import Packed as Packed
from .linalg import gemm as gemm
from .linalg import matmul as matmul
from .linalg import matrix_transpose as matrix_transpose
from .linalg import pack as pack
from .linalg import tensordot as tensordot
from .linalg import vecdot as vecdot

__version__ = "0.1.0"
__array_api_version__ = "2025.12"

newaxis = None
