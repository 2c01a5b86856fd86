# What `distcomp demo` runs: `best`, with the counted spaces and the usual models beside it.
extends: best
spaces: [joint, svd, nnse]
vocabulary.min_count: 20
svd.dimensions: 50
slots: {epochs: 8, negatives: 8}
models: null
model_settings.rect.bld.hidden: 300
training.size: 20000
tasks: [rank]
