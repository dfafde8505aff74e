"""One pydantic model per study. Imports no numerics."""
