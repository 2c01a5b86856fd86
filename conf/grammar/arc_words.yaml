# What arcs need to know of single words, beyond the classes of tagsets.yaml. A word is of a class
# if it has one of the tags, or one of the lemmas.

relative:  # stands for the noun that its clause hangs on
  tags: [WDT, WP, PRELS]
  lemmas: [who, whom, which, that, der, die, das, welcher, qui, que, lequel, che, cui, cual, som]
agentive:  # brings in the agent of a passive
  lemmas: [by, von, vom, par, por, door, av]
copula:
  lemmas: [be, sein, être, ser, estar, essere, zijn, vara]
participle:  # the passive one
  tags: [VBN, VVN*, VHN, VDN, VVPP]
possessive:
  tags: [POS]
preposition:
  tags: [TO]
