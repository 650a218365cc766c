"""A basin's chapters, and the pages of its inputs and of one run."""
