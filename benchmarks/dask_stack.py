"""A job on a chunked stack of covariance matrices, with our functions and with NumPy's.

python -m benchmarks.dask_stack runs both on the same Dask workers, which already hold the data.
"""

import argparse
import os
import time
from typing import Any

import dask.array as da
import numpy as np
from distributed import Client, LocalCluster, wait

from benchmarks.operations import definite
from lanewise import linalg


def job(functions: Any, covariances: Any, points: Any) -> Any:
    """The mean of a Gaussian log-likelihood and of the largest variance."""
    distances = (points * functions.solve(covariances, points)).sum((-2, -1))
    likelihoods = -(distances + functions.slogdet(covariances)[1]) / 2
    return np.stack([likelihoods.mean(), functions.eigvalsh(covariances)[:, -1].mean()])


class MappedNumpy:
    """Dask has no functions for stacks, so its users map NumPy's over the chunks."""

    solve = staticmethod(
        da.gufunc(np.linalg.solve, signature="(n,n),(n,k)->(n,k)", output_dtypes=float)
    )
    slogdet = staticmethod(
        da.gufunc(np.linalg.slogdet, signature="(n,n)->(),()", output_dtypes=(float, float))
    )
    eigvalsh = staticmethod(
        da.gufunc(np.linalg.eigvalsh, signature="(n,n)->(n)", output_dtypes=float)
    )


def random_covariances(points: Any) -> Any:
    count, order, _ = points.shape
    return definite(np.random.default_rng(count), (count, order, order), "float64")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--order", type=int, default=5)
    parser.add_argument("--count", type=int, default=2_000_003, help="matrices in the stack")
    parser.add_argument("--chunks", type=int, default=8)
    parser.add_argument("--workers", type=int, default=os.cpu_count())
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    order, size = arguments.order, -(-arguments.count // arguments.chunks)

    cluster = LocalCluster(
        n_workers=arguments.workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
    )
    with cluster, Client(cluster) as client:
        points = da.random.default_rng(0).random((arguments.count, order, 1), chunks=(size, -1, -1))
        covariances = points.map_blocks(
            random_covariances, chunks=(points.chunks[0], order, order), meta=np.empty((0, 0, 0))
        )
        data = client.persist([covariances, points])
        wait(data)
        seconds: dict[str, list[float]] = {"lanewise": [], "numpy": []}
        for _ in range(arguments.rounds):
            results = []
            for name, functions in (("lanewise", linalg), ("numpy", MappedNumpy)):
                start = time.perf_counter()
                results.append(job(functions, *data).compute())
                seconds[name].append(time.perf_counter() - start)
            np.testing.assert_allclose(*results, rtol=1e-10)

    ours, theirs = (min(times) for times in seconds.values())
    print(f"lanewise {ours:.3f} s, NumPy {theirs:.3f} s, ratio {theirs / ours:.1f}")


if __name__ == "__main__":
    main()
