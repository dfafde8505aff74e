"""The experiments: datasets in, a dataset out."""
