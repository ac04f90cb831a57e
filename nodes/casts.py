"""The casts that let numba vectorize a kernel's loops."""

import numpy as np

#: Casting each step keeps numba from widening it to 64 bits.
F32, I16 = np.float32, np.int16
#: A signed index is checked for being negative each time it is used.
INDEX = np.uint64
