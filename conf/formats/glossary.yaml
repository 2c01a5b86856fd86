# What the explorer and the report say of their terms.
AN: An adjective with its noun, as in "purple car".
NN: A noun that modifies a noun, as in "apple tree".
VO: A verb with its object, as in "fight a war". A passive's subject counts as an object.
SV: A subject with its verb, as in "fire glows".
cosine: How alike two vectors are, from 1 (the same direction) through 0 (unrelated).
observed: The vector that a phrase has from its own occurrences, without any model.
composed: The vector that a model makes for a phrase from the vectors of its words.
logDice: How strongly two words go together. 14 is always, and each point less is half as often.
svd: A space of topics, from the words that share a sentence with each word.
nnse: The same topics as a few non-negative dimensions for each word, which can be read.
nmf: Non-negative dimensions, straight from the weighted counts.
slots: A space of grammar, from the words that each word's arcs reach.
joint: The spaces slots and svd side by side.
ppmi: The weighted counts themselves, with a dimension for each context word.
vectors: The vectors that the run was given.
encoder: A pretrained sentence encoder's vectors.
