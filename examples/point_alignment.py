"""Rigid alignment of many pairs of point sets, by the Kabsch algorithm."""

import numpy as np


def align(xp, source, target):
    """The rotations R and shifts t that minimise Σ‖R p + t − q‖², for sets (pairs, points, 3)."""
    source_centre = xp.mean(source, axis=-2, keepdims=True)
    target_centre = xp.mean(target, axis=-2, keepdims=True)
    u, _, vh = xp.linalg.svd((target - target_centre).mT @ (source - source_centre))
    # Where U Vᵀ is a reflection, turn the least significant axis round.
    handedness = xp.sign(xp.linalg.det(u @ vh))
    u = xp.concat([u[..., :2], u[..., 2:] * handedness[..., None, None]], axis=-1)
    rotation = u @ vh
    return rotation, (target_centre - source_centre @ rotation.mT)[..., 0, :]


def sample_data(pairs, points=12):
    """Random sets, and noisy copies of them turned about the third axis and shifted."""
    rng = np.random.default_rng(0)
    source = rng.normal(size=(pairs, points, 3))
    turn = np.exp(2j * np.pi * rng.random((pairs, 1)))
    plane = (source[..., 0] + 1j * source[..., 1]) * turn
    target = np.stack([plane.real, plane.imag, source[..., 2]], axis=-1)
    return source, target + rng.normal(size=(pairs, 1, 3)) + 0.01 * rng.normal(size=source.shape)


if __name__ == "__main__":
    import lanewise as xp

    source, target = map(xp.asarray, sample_data(10000))
    rotation, shift = align(xp, source, target)
    misfit = xp.linalg.vector_norm(source @ rotation.mT + shift[:, None, :] - target, axis=-1)
    print(f"{source.shape[0]} pairs aligned, mean distance {float(xp.mean(misfit)):.4f}")
