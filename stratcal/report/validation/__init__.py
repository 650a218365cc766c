"""`validation.html`; start at `chapters.py`."""
