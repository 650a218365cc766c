"""The default sampler: tempering, with moves that follow the posterior on a learnt emulator."""
