"""Times lanewise against NumPy, SciPy, PyTorch and JAX. See docs/benchmarks.md."""
