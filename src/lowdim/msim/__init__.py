"""The multiscale single-index model, its population theory and its learners."""
