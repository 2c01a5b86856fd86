# The best configuration that we know, chosen on development data: see docs/results.md.
# It may change from release to release. Each run records the settings that it stood for.
vocabulary:
  min_count: low  # with `subwords`, rare words are covered, and bird's words gain about .04
spaces: [joint]
slots:
  negatives: 24  # less noise than further epochs or dimensions give
joint:
  weight: 0.6
  verb_weight: 0.9  # topic helps nouns' relatedness, and hurts verbs' similarity
  centre: true
  subwords: 60
reader:
  tokens: 3000000  # reads one clause in a hundred more than a million does
training:
  size: 50000
models: [add, expect, context]
model_settings:
  context:
    share: 0.95  # more of the correction lowers bird's words, and less lowers Turney's questions
tasks: [men-dev, simlex999, simverb-dev, bird, turney2012, ml2008, ml2010, gs2011, ks2013, sp10k-vo,
  sp10k-sv, sp10k-an, rank]
