"""A bank of Kalman filters: thousands of targets, each with its own sensor noise."""

import numpy as np

STEP = 0.1
# The state is position and velocity in three dimensions. Only the position is measured.
TRANSITION = np.kron([[1, STEP], [0, 1]], np.eye(3))
PROCESS_NOISE = 0.01 * np.kron([[STEP**3 / 3, STEP**2 / 2], [STEP**2 / 2, STEP]], np.eye(3))
OBSERVATION = np.eye(3, 6)
PRIOR_VARIANCE = 100.0


def filter_tracks(xp, measurements, sensor_noise):
    """The last state (tracks, 6) and its covariance, from measurements (steps, tracks, 3)."""
    f, q, h = xp.asarray(TRANSITION), xp.asarray(PROCESS_NOISE), xp.asarray(OBSERVATION)
    steps, tracks, _ = measurements.shape
    state = xp.zeros((tracks, 6, 1))
    covariance = xp.broadcast_to(PRIOR_VARIANCE * xp.eye(6), (tracks, 6, 6))
    for step in range(steps):
        state = f @ state
        covariance = f @ covariance @ f.mT + q
        projected = h @ covariance
        gain = xp.linalg.solve(projected @ h.mT + sensor_noise, projected).mT
        state = state + gain @ (measurements[step, :, :, None] - h @ state)
        covariance = covariance - gain @ projected
    return state[..., 0], covariance


def sample_data(tracks, steps=20):
    """Noisy positions of targets that move in straight lines, and each sensor's covariance."""
    rng = np.random.default_rng(0)
    start, velocity = rng.normal(size=(2, tracks, 3))
    spread = 0.1 * np.eye(3) + 0.02 * rng.normal(size=(tracks, 3, 3))
    noise = (spread @ rng.normal(size=(steps, tracks, 3, 1)))[..., 0]
    return start + STEP * np.arange(steps)[:, None, None] * velocity + noise, spread @ spread.mT


if __name__ == "__main__":
    import lanewise as xp

    state, covariance = filter_tracks(xp, *map(xp.asarray, sample_data(3000)))
    error = xp.sqrt(xp.mean(xp.linalg.trace(covariance[:, :3, :3])))
    print(f"{state.shape[0]} targets located to within {float(error):.3f}")
