"""The basin's processes, one source for the CPU and for CUDA. `layout.py` describes the records.

The stencil is local: what leaves a cell in one step reaches its neighbour in the next. So cells
need no ordering, and each loop becomes vector instructions or the threads of a block.
"""
