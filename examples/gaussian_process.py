"""Gaussian-process regression with a squared-exponential kernel."""

import numpy as np

LENGTH_SCALE = 0.7
NOISE_VARIANCE = 0.01


def kernel(xp, x, y):
    """exp(−‖x − y‖² / 2ℓ²) for every row of x and every row of y."""
    x, y = x / LENGTH_SCALE, y / LENGTH_SCALE
    return xp.exp(x @ y.mT - 0.5 * xp.vecdot(x, x)[:, None] - 0.5 * xp.vecdot(y, y))


def predict(xp, inputs, observations, queries):
    """The posterior mean and variance of the function at the queries."""
    covariance = kernel(xp, inputs, inputs) + NOISE_VARIANCE * xp.eye(inputs.shape[0])
    factor = xp.linalg.cholesky(covariance)
    whitened = xp.linalg.solve(factor, kernel(xp, inputs, queries))
    mean = xp.linalg.solve(factor, observations) @ whitened
    return mean, 1 - xp.vecdot(whitened, whitened, axis=-2)


def truth(x):
    return np.sin(2 * x[:, 0]) * np.cos(x[:, 1])


def sample_data(points):
    """Noisy values of `truth` at random points, and a third as many points to predict at."""
    rng = np.random.default_rng(0)
    inputs, queries = rng.uniform(-2, 2, (points, 2)), rng.uniform(-2, 2, (points // 3, 2))
    return inputs, truth(inputs) + NOISE_VARIANCE**0.5 * rng.normal(size=points), queries


if __name__ == "__main__":
    import lanewise as xp

    data = sample_data(1500)
    mean, variance = predict(xp, *map(xp.asarray, data))
    error = xp.sqrt(xp.mean((mean - xp.asarray(truth(data[-1]))) ** 2))
    print(f"error {float(error):.4f}, predicted {float(xp.sqrt(xp.mean(variance))):.4f}")
