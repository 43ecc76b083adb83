"""Diffusion-tensor imaging: a weighted least-squares fit and an eigenproblem in every voxel."""

import numpy as np

# Where each entry of the symmetric tensor stands among the unknowns xx, yy, zz, xy, xz, yz.
ENTRIES = [0, 3, 4, 3, 1, 5, 4, 5, 2]


def fit_tensors(xp, signals, gradients):
    """The tensors D in log S = log S₀ − gᵀ D g, from signals (voxels, scans)."""
    x, y, z = xp.unstack(gradients, axis=-1)
    terms = [x * x, y * y, z * z, 2 * x * y, 2 * x * z, 2 * y * z, -xp.ones_like(x)]
    design = -xp.stack(terms, axis=-1)
    # The noise in log S is inversely proportional to S, so S weights each equation.
    q, r = xp.linalg.qr(signals[..., None] * design)
    unknowns = xp.linalg.solve(r, q.mT @ (signals * xp.log(signals))[..., None])[..., 0]
    return xp.reshape(xp.take(unknowns, xp.asarray(ENTRIES), axis=-1), (-1, 3, 3))


def fractional_anisotropy(xp, signals, gradients):
    """How directed the diffusion in each voxel is (0 to 1), and the usual colour map of it."""
    values, vectors = xp.linalg.eigh(fit_tensors(xp, signals, gradients))
    spread = xp.linalg.vector_norm(values - xp.mean(values, axis=-1, keepdims=True), axis=-1)
    anisotropy = 1.5**0.5 * spread / xp.linalg.vector_norm(values, axis=-1)
    return anisotropy, anisotropy[:, None] * xp.abs(vectors[..., -1])


def sample_data(voxels, scans=31, noise=0.01):
    """Fibres in random directions, with diffusivities 1.7 along them and 0.3 across."""
    rng = np.random.default_rng(0)
    gradients, fibres = rng.normal(size=(scans, 3)), rng.normal(size=(voxels, 3))
    gradients /= np.linalg.vector_norm(gradients, axis=-1, keepdims=True)
    fibres /= np.linalg.vector_norm(fibres, axis=-1, keepdims=True)
    gradients[0] = 0  # one scan without diffusion weighting
    decay = 0.3 * np.vecdot(gradients, gradients) + 1.4 * (fibres @ gradients.T) ** 2
    return np.exp(-decay) + noise * rng.normal(size=decay.shape), gradients


if __name__ == "__main__":
    import lanewise as xp

    anisotropy, _ = fractional_anisotropy(xp, *map(xp.asarray, sample_data(10000)))
    print(f"{anisotropy.shape[0]} voxels fitted, mean anisotropy {float(xp.mean(anisotropy)):.3f}")
