"""The lowdim command."""
