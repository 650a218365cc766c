"""The config's schema, and the stages that wire models, methods and the driver together."""
