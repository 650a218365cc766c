"""Compiles a kernel for the CPU or for CUDA; the only place that knows which."""
