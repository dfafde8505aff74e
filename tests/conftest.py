import os

# The tests' matrices are small, and BLAS threads that wait for a busy core slow them tenfold.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
