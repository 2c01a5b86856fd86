# Answers that the release gave, and that have rightly changed. Their keys must still be there.
# Each is a pattern for a question and a place in its answer, with the reason.
program (run|bundle)_queries /compose/2/: On sentences the default model was worse than addition.
command run -o run --dry-run --json /json/(stages|shape)/: Repeating the command reads the corpus again.
program default_models  was: The default models now include context.
