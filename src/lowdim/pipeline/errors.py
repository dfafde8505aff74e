"""The workflow's own kind of failure."""


class PipelineError(Exception):
    """A failure that the user can remedy. Its message says how, so it needs no traceback."""
