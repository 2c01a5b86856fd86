# The best configuration that we know, chosen on development data: see docs/best.md.
# It may change from release to release. Each run records the settings that it stood for.
vocabulary:
  min_count: low
spaces: [joint]
slots:
  negatives: 24
joint:
  weight: 0.6
  verb_weight: 0.9
  centre: true
  subwords: 60
reader:
  tokens: 3000000
training:
  size: 50000
models: [add, expect, cexpect]
recommend: cexpect
tasks: [men-dev, simlex999, simverb-dev, bird, turney2012, ml2008, ml2010, gs2011, ks2013, sp10k-vo,
  sp10k-sv, sp10k-an, rank]
