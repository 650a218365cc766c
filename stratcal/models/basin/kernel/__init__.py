"""The frame in which the basin's processes act, one source for the CPU and for CUDA.

The stencil is local: what leaves a cell in one step reaches its neighbour in the next. So cells
need no ordering, and each loop becomes vector instructions or the threads of a block.
`layout.py` describes the records.
"""
