# The heading of a sketch's collocates, by the relation and the role that WORD plays in it.
AN: {head: adjectives of WORD, dependent: nouns that WORD describes}
NN: {head: nouns that modify WORD, dependent: nouns that WORD modifies}
VO: {head: objects of WORD, dependent: verbs with WORD as object}
SV: {head: subjects of WORD, dependent: verbs with WORD as subject}
AdvA: {head: adverbs of the adjective WORD, dependent: adjectives that WORD modifies}
# The other kinds of arcs.
indirect-object: {head: indirect objects of WORD, dependent: verbs with WORD as indirect object}
adverb-modifier: {head: adverbs of WORD, dependent: words that WORD modifies}
possessor: {head: …'s WORD, dependent: WORD's …}
apposition: {head: appositions to WORD, dependent: WORD in apposition to …}
complement: {head: complements of WORD, dependent: words with WORD as complement}
clause: {head: clauses on WORD, dependent: WORD in a clause on …}
conjunct: {head: WORD and …, dependent: … and WORD}
particle: {head: particles of WORD, dependent: verbs with the particle WORD}
oblique: {head: other modifiers of WORD, dependent: words that WORD modifies otherwise}
preposition: {head: WORD NAME …, dependent: … NAME WORD}
other: {head: NAME with WORD as head, dependent: NAME with WORD as dependent}
