"""The recommended way to compose: a text is the sum of its words, each as it is meant there.

`forest` lays trees out as arrays, and `places` picks words with their partners from those.
`substituting` and `company` find what could stand for a word in its place. `summing` adds the
words up, with the `marks` of their roles, and `uses` gives the vector of one word in its sentence.
`models` has the registered models, and `composition.weights` every number that shapes them.
"""
