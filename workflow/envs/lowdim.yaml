# What the jobs need under `--sdm conda`. A test keeps it in step with pyproject.toml.
channels:
  - conda-forge
dependencies:
  - python>=3.11
  - dask-core>=2025.1
  - lazy-loader>=0.4
  - matplotlib-base>=3.10
  - mlxtend>=0.23
  - netcdf4>=1.7
  - numba>=0.61
  - numpy>=2.0
  - pandas>=2.2
  - pooch>=1.8
  - pyarrow>=17
  - pydantic>=2.9
  - scikit-learn>=1.6
  - scipy>=1.15
  - threadpoolctl>=3.5
  - xarray>=2025.1
