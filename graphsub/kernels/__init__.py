"""numba loops over plain arrays. They import only each other, and compile through `jit.kernel`."""
