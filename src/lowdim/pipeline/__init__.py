"""Seeds, the netCDF store, fingerprints, the plan of jobs and the stage runner."""
