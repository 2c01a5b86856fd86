# Each relation is a filter on arcs, in terms of the word classes of tagsets.yaml and the roles of
# label_schemes.yaml.

AN:  # black car
  dependent: adjective
  head: noun
  labels: adjective-modifier
  adjacent: true

NN:  # apple tree
  dependent: noun
  head: noun
  labels: noun-modifier
  order: dependent-first
  adjacent: true

VO:  # fight war
  dependent: noun
  head: verb
  labels: [object, passive-subject]
  typed: head-first
  predicate: head

SV:  # fire glow
  dependent: noun
  head: verb
  labels: subject
  predicate: head

AdvA:  # highly toxic. Not used unless `relations` names it.
  dependent: adverb
  head: adjective
  labels: adverb-modifier
  adjacent: true

# These two are never looked for in a parse.
compound: {}  # Apfelbaum, from a file of splits
any: {}  # a listed phrase or a triple that names no relation
