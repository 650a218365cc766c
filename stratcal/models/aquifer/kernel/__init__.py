"""One member's flow and transport, as plain functions that a backend compiles."""
