"""Holds Hornbeam to a narrower SIMD target than the processor's best, by asking Highway directly."""

import ctypes

from .trial import SkippedError

AVX2 = 1 << 9  # HWY_AVX2; the better targets have lower bits


def hold_to_avx2() -> None:
    """For the rest of this process. Call it before the first fit or prediction."""
    from hornbeam import _core

    library = ctypes.CDLL(_core.__file__)  # a look-up in it also searches the libraries that it links
    try:
        disable, dispatched = library._ZN3hwy14DisableTargetsEl, library._ZN3hwy16DispatchedTargetEv
    except AttributeError:
        raise SkippedError("choosing a target needs Highway as a shared library") from None
    disable(ctypes.c_int64(AVX2 - 1))
    dispatched.restype = ctypes.c_int64
    if dispatched() != AVX2:
        raise SkippedError("the processor has no AVX2")
