"""The steps of a run, each with its Dask graph. `registry.py` lists them."""
