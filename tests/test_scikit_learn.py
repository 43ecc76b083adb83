"""scikit-learn under array_api_dispatch gives NumPy's answers, computed on our kernels."""

import inspect
import pickle
from types import SimpleNamespace

import numpy as np
import pytest
import sklearn
from numpy.testing import assert_allclose
from sklearn.base import clone, is_classifier
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression, Ridge, RidgeCV
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_array_api_input

import lanewise as xp

pytestmark = pytest.mark.one_isa

rng = np.random.default_rng(0)
CLASSES = np.arange(90) % 3
X = rng.normal(size=(90, 5)) + 2 * rng.normal(size=(3, 5))[CLASSES]
TARGET = X @ rng.normal(size=5) + rng.normal(size=90)

# Each with the method whose output is compared.
ESTIMATORS = [
    (PCA(3, svd_solver="full"), "transform"),
    (PCA(3, svd_solver="covariance_eigh"), "transform"),
    (PCA(3, svd_solver="randomized", power_iteration_normalizer="QR", random_state=0), "transform"),
    (Ridge(solver="svd"), "predict"),
    (RidgeCV(), "predict"),
    (LinearDiscriminantAnalysis(), "predict_proba"),
    (GaussianMixture(3, init_params="random", reg_covar=0.1, random_state=0), "score_samples"),
    (LogisticRegression(), "predict_proba"),
    (Nystroem(n_components=20, random_state=0), "transform"),
]
COMPOSITES = [
    (make_pipeline(StandardScaler(), PCA(4), Ridge(solver="svd")), "predict"),
    (GridSearchCV(Ridge(solver="svd"), {"alpha": [0.1, 100]}, cv=3), "predict"),
]


def name(value):
    return value if isinstance(value, str) else type(value).__name__


@pytest.fixture(autouse=True)
def dispatch():
    with sklearn.config_context(array_api_dispatch=True):
        yield


@pytest.mark.parametrize(("estimator", "method"), ESTIMATORS + COMPOSITES, ids=name)
def test_estimators_agree_with_numpy(estimator, method, on_our_kernels):
    y = CLASSES if is_classifier(estimator) else TARGET
    with on_our_kernels():
        model = clone(estimator).fit(xp.asarray(X), xp.asarray(y))
    result = getattr(pickle.loads(pickle.dumps(model)), method)(xp.asarray(X))
    assert type(result) is xp.Array
    assert_allclose(np.asarray(result), getattr(clone(estimator).fit(X, y), method)(X), atol=1e-8)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("estimator", [estimator for estimator, _ in ESTIMATORS], ids=name)
def test_scikit_learns_own_check(estimator, dtype, on_our_kernels):
    # From 1.10, the check takes the namespace together with a device.
    pair = "X_ns_and_device" in inspect.signature(check_array_api_input).parameters
    namespace = SimpleNamespace(xp="lanewise", device=None) if pair else "lanewise"
    with on_our_kernels():
        check_array_api_input(name(estimator), estimator, namespace, dtype_name=dtype)


def test_gaussian_processes_get_ndarrays_from_numpy_copy():
    """They copy the targets with numpy.copy, then hand them to SciPy beside an ndarray."""
    model = GaussianProcessRegressor(alpha=0.1)
    result = model.fit(xp.asarray(X), xp.asarray(TARGET)).predict(xp.asarray(X))
    assert_allclose(result, model.fit(X, TARGET).predict(X))
