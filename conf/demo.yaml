# Small counted spaces, and no task that needs a download.
vocabulary:
  min_count: 20
spaces: [svd, nnse]
svd:
  dimensions: 50
model_settings:
  rect.bld:
    hidden: 300
tasks: [rank]
