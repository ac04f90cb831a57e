"""Runs graphs on inputs: feeding, memory, output folders and workers."""

#: Tectum overlaps stages and inputs itself; the libraries' own threads would only fight with it.
ONE_THREAD = dict.fromkeys(
    ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1"
)
