"""A diffusive stratigraphic forward model."""
