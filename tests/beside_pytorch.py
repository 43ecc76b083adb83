"""PyTorch in the same process. It is a large install, so these run only when named:

python -m pytest tests/beside_pytorch.py
"""

import numpy as np
import torch
from checks import assert_close, assert_same_bits
from matrices import ordinary

import lanewise
from lanewise import linalg


def test_calls_alternate_between_the_two_pools():
    a = ordinary((400, 400), "float64")
    want = linalg.inv(a)
    for _ in range(10):
        assert_close(torch.linalg.inv(torch.from_numpy(a)).numpy(), want)
        assert_same_bits(linalg.inv(a), want)


def test_its_flushing_of_subnormals_does_not_reach_our_kernels():
    a = ordinary((3000, 4, 4), "float32") * np.finfo("float32").tiny / 64
    want = linalg.svdvals(a)
    assert want.all() and torch.set_flush_denormal(True)
    try:
        got = linalg.svdvals(a)
    finally:
        torch.set_flush_denormal(False)
    assert_same_bits(got, want)


def test_dlpack_shares_memory_both_ways():
    theirs = torch.eye(3)
    x = lanewise.from_dlpack(theirs)
    theirs[0, 0] = 4
    inverse = linalg.inv(x)
    returned = torch.from_dlpack(inverse)
    assert returned[0, 0] == 0.25
    returned[0, 0] = -1
    assert inverse[0, 0] == -1
