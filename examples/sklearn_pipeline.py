"""A scikit-learn pipeline, with default solvers, on the arrays of any namespace."""

import os

os.environ.setdefault("SCIPY_ARRAY_API", "1")  # SciPy reads it on import

import numpy as np
from sklearn import config_context
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


def class_probabilities(xp, features, labels):
    """Scale, compress and classify: the probability of each class for each sample."""
    pipeline = make_pipeline(StandardScaler(), PCA(n_components=60), LinearDiscriminantAnalysis())
    with config_context(array_api_dispatch=xp is not np):
        return pipeline.fit(features, labels).predict_proba(features)


def sample_data(samples, features=150, classes=5):
    """Overlapping Gaussian clusters, and the cluster of each sample."""
    rng = np.random.default_rng(0)
    labels = rng.integers(classes, size=samples)
    centres = 0.3 * rng.normal(size=(classes, features))
    return centres[labels] + rng.normal(size=(samples, features)), labels


if __name__ == "__main__":
    import lanewise as xp

    features, labels = map(xp.asarray, sample_data(20000))
    guesses = xp.argmax(class_probabilities(xp, features, labels), axis=-1)
    print(f"{int(xp.count_nonzero(guesses == labels))} of {labels.size} samples classified rightly")
