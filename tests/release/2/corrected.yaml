# Answers that the release gave, and that have rightly changed. Their keys must still be there.
# Each is a pattern for a question and a place in its answer, with the reason.
command status (run|best) --json /json/outdated: Keys are now spelt in one way, and lemmas are repaired.
command run -o run --dry-run .*--json /json/(stages|shape)/: Repeating the command reads the corpus again, to give it those keys.
route run \{\} /json/links: Negations, numbers and modals are now branches of a tree.
