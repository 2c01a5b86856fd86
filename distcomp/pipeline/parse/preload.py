"""What a local worker has loaded before it parses."""

import gc
from importlib import import_module

for _name in ("distcomp.pipeline.parse.batches", "distributed", "spacy"):
    import_module(_name)
gc.freeze()
gc.set_threshold(100_000)  # tokens make many objects and few cycles
