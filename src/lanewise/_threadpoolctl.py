"""Our thread pool as threadpoolctl sees it. Importing this module registers it."""

import threadpoolctl  # type: ignore[import-untyped]

import lanewise


class PoolController(threadpoolctl.LibController):  # type: ignore[misc]
    """Reads and limits the pool through the C functions that the kernel module exports."""

    user_api = "blas"  # What scikit-learn and joblib limit when they bring threads of their own.
    internal_api = "lanewise"
    filename_prefixes = ("_kernels_",)
    check_symbols = ("lanewise_get_num_threads",)

    def get_num_threads(self) -> int:
        return int(self.dynlib.lanewise_get_num_threads())

    def set_num_threads(self, num_threads: int) -> None:
        self.dynlib.lanewise_set_num_threads(num_threads)

    def get_version(self) -> str:
        return lanewise.__version__


threadpoolctl.register(PoolController)
