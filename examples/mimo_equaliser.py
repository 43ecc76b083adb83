"""Linear MMSE equalisation of a MIMO radio link, with a channel matrix for each subcarrier."""

import numpy as np

NOISE_POWER = 0.01


def equalise(xp, channels, received):
    """The symbols (HᴴH + σ²I)⁻¹ Hᴴ y, for H (carriers, antennas, streams), freed of bias."""
    matched = xp.conj(channels).mT
    identity = xp.eye(channels.shape[-1], dtype=channels.dtype)
    error_covariance = xp.linalg.inv(matched @ channels + NOISE_POWER * identity)
    gain = 1 - NOISE_POWER * xp.real(xp.linalg.diagonal(error_covariance))
    return (error_covariance @ matched) @ received * (1 / gain)[..., None]


def sample_symbols(carriers, streams=4, slots=14):
    """QPSK symbols of unit power."""
    quadrant = np.random.default_rng(1).integers(4, size=(carriers, streams, slots))
    return np.exp(0.5j * np.pi * (quadrant + 0.5))


def sample_data(carriers, antennas=8):
    """Rayleigh-fading channels, and the sample symbols as the antennas hear them."""
    rng = np.random.default_rng(0)

    def gaussian(*shape):
        return (rng.normal(size=shape) + 1j * rng.normal(size=shape)) / 2**0.5

    symbols = sample_symbols(carriers)
    channels = gaussian(carriers, antennas, symbols.shape[1])
    received = channels @ symbols
    received += NOISE_POWER**0.5 * gaussian(*received.shape)
    return channels.astype(np.complex64), received.astype(np.complex64)


if __name__ == "__main__":
    import lanewise as xp

    symbols = equalise(xp, *map(xp.asarray, sample_data(13200)))
    error = xp.mean(xp.abs(symbols - xp.asarray(sample_symbols(13200))) ** 2)
    print(f"{symbols.size} symbols equalised, mean squared error {float(error):.4f}")
