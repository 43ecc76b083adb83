"""The multi-head self-attention layer of a transformer, in single precision."""

import numpy as np

HEADS = 8


def softmax(xp, scores):
    weights = xp.exp(scores - xp.max(scores, axis=-1, keepdims=True))
    return weights / xp.sum(weights, axis=-1, keepdims=True)


def self_attention(xp, tokens, w_query, w_key, w_value, w_output):
    """softmax(Q Kᵀ / √d) V in each head, joined and projected; tokens is (batch, length, width)."""
    batch, length, width = tokens.shape
    depth = width // HEADS

    def split(x):
        return xp.permute_dims(xp.reshape(x, (batch, length, HEADS, depth)), (0, 2, 1, 3))

    query, key, value = (split(tokens @ weight) for weight in (w_query, w_key, w_value))
    mixed = softmax(xp, (query * depth**-0.5) @ key.mT) @ value
    return xp.reshape(xp.permute_dims(mixed, (0, 2, 1, 3)), tokens.shape) @ w_output


def sample_data(length, batch=4, width=512):
    """Random tokens, and the four weight matrices."""
    rng = np.random.default_rng(0)
    weights = rng.standard_normal((4, width, width), np.float32) * width**-0.5
    return rng.standard_normal((batch, length, width), np.float32), *weights


if __name__ == "__main__":
    import lanewise as xp

    output = self_attention(xp, *map(xp.asarray, sample_data(300)))
    print(f"output of shape {output.shape}, standard deviation {float(xp.std(output)):.3f}")
