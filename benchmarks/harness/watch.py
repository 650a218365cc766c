"""Runs a command, and writes its seconds and the peak memory of its largest process to a file.

A process starts with the peak memory of its parent, so this small one stands between them.
"""

import resource
import subprocess
import sys
import time
from pathlib import Path

began = time.perf_counter()
status = subprocess.call(sys.argv[2:])
seconds, peak = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
Path(sys.argv[1]).write_text(f"{seconds} {peak / (1e6 if sys.platform == 'darwin' else 976.5625)}")
sys.exit(status)
