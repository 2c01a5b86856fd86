"""What compiled code needs: decorators for numba, intrinsics, and the choice of a GPU."""
