# A Dask scheduler that runs already. `distcomp certificate FOLDER` makes what it needs for TLS.
kind: scheduler
address:         # tls://HOST:8786
certificates:    # FOLDER
patience: 10m    # without any worker, before the run gives up
