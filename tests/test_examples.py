"""Each example runs as a script, agrees with NumPy, and gets the answer that the model implies."""

import importlib
import runpy

import numpy as np
import pytest
from numpy.testing import assert_allclose

import lanewise
from benchmarks.operations import PROGRAMS, load_program
from examples import (
    attention,
    diffusion_tensors,
    gaussian_process,
    kalman_bank,
    mimo_equaliser,
    point_alignment,
)

pytestmark = pytest.mark.one_isa


@pytest.fixture(autouse=True)
def scipy_array_api(monkeypatch):
    """Set here, so that importing the scikit-learn example does not set it for other tests."""
    importlib.import_module("scipy.linalg")
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")


def as_tuple(result):
    return result if isinstance(result, tuple) else (result,)


def run(program, *data):
    results = as_tuple(program(lanewise, *map(lanewise.asarray, data)))
    assert all(isinstance(result, lanewise.Array) for result in results)
    return [np.asarray(result) for result in results]


@pytest.mark.parametrize("name", PROGRAMS)
def test_agrees_with_numpy(name):
    program, sample_data = load_program(name)
    data = sample_data(203)
    for ours, expected in zip(run(program, *data), as_tuple(program(np, *data)), strict=True):
        tolerance = 1e-4 if np.finfo(expected.dtype).bits == 32 else 1e-9
        assert_allclose(ours, expected, rtol=0, atol=tolerance * abs(expected).max(), strict=True)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("kalman_bank", "3000 targets located to within 0.0"),
        ("point_alignment", "10000 pairs aligned, mean distance 0.01"),
        ("diffusion_tensors", "10000 voxels fitted, mean anisotropy 0.79"),
        ("mimo_equaliser", "739200 symbols equalised, mean squared error 0.002"),
        ("gaussian_process", "error 0.0"),
        ("attention", "output of shape (4, 300, 512), standard deviation 0."),
        ("sklearn_pipeline", "of 20000 samples classified rightly"),
    ],
)
def test_runs_as_a_script(name, expected, capsys, request):
    runpy.run_path(str(request.config.rootpath / "examples" / f"{name}.py"), run_name="__main__")
    assert expected in capsys.readouterr().out


def test_kalman_filter_finds_straight_tracks_in_clean_measurements():
    start, velocity = np.random.default_rng(0).normal(size=(2, 37, 3))
    positions = start + kalman_bank.STEP * np.arange(20)[:, None, None] * velocity
    state, _ = run(kalman_bank.filter_tracks, positions, np.tile(1e-6 * np.eye(3), (37, 1, 1)))
    assert_allclose(state, np.hstack([positions[-1], velocity]), atol=1e-6)


def test_alignment_recovers_a_motion_and_never_reflects():
    source, _ = point_alignment.sample_data(37)
    cycle = np.roll(np.eye(3), 1, axis=0)
    rotation, shift = run(point_alignment.align, source, source @ cycle.T + [1, 2, 3])
    assert_allclose(rotation - cycle, 0, atol=1e-13)
    assert_allclose(shift - [1, 2, 3], 0, atol=1e-13)
    rotation, _ = run(point_alignment.align, source, -source)
    assert_allclose(np.linalg.det(rotation), 1)


def test_anisotropy_of_clean_signals_is_that_of_the_fibres():
    data = diffusion_tensors.sample_data(37, noise=0)
    anisotropy, _ = run(diffusion_tensors.fractional_anisotropy, *data)
    assert_allclose(anisotropy, (1.7 - 0.3) / np.sqrt(1.7**2 + 2 * 0.3**2), rtol=1e-12)


def test_equaliser_recovers_every_symbol():
    (symbols,) = run(mimo_equaliser.equalise, *mimo_equaliser.sample_data(37))
    assert abs(symbols - mimo_equaliser.sample_symbols(37)).max() < 0.5**0.5


def test_gaussian_process_is_as_sure_as_it_should_be():
    data = gaussian_process.sample_data(300)
    mean, variance = run(gaussian_process.predict, *data)
    assert np.all(abs(mean - gaussian_process.truth(data[-1])) < 4 * np.sqrt(variance))
    assert np.median(variance) < gaussian_process.NOISE_VARIANCE


def test_attention_without_queries_averages_the_values():
    tokens, w_query, w_key, w_value, w_output = attention.sample_data(13, width=64)
    (output,) = run(attention.self_attention, tokens, 0 * w_query, w_key, w_value, w_output)
    assert_allclose(output - tokens.mean(axis=1, keepdims=True) @ w_value @ w_output, 0, atol=1e-5)


def test_pipeline_separates_the_clusters():
    program, sample_data = load_program("sklearn_pipeline")
    features, labels = sample_data(2000)
    (probabilities,) = run(program, features, labels)
    assert np.mean(probabilities.argmax(axis=1) == labels) > 0.9
