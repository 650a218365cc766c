"""The MPI driver: hands out tasks, stores their results and skips those already stored."""
