"""NumPy's own spelling of products and decompositions, on our kernels.

The functions here take and return what their NumPy namesakes do. They serve both `numpy` functions
called on an Array (`routes`) and `patch_numpy` (`patch`).
"""
