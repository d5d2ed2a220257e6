"""Has no names for Python: other kernels call it through _repeated.pxd."""
