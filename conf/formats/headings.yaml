# What the columns of users' tables may be called: patterns for a heading's letters and digits.
lists:  # the likeliest to hold the items come last
  name: (name|label|description)s?
  term: ((product|item|job)name|product|item|term|phrase|word|keyword|text|begriff|produkt|bezeichnung)s?
  title: ((job|product|item|position)?title|job|occupation|position|role|beruf|titel)s?
phrases:
  relation: relation|rel
  dependent: depend[ea]nt|modifier|modifikator
  head: head|kopf
  first: word1
  second: word2
  phrase: phrases?|compounds?|expression|kompositum
  split: split
tasks:
  first: (word|phrase|term|item|sentence|text)[1a]
  second: (word|phrase|term|item|sentence|text)[2b]
  phrase: phrase|compound|expression|question|stem|query
  dependent: dependent|modifier
  head: head
  score: &score score|rating|similarity|sim|relatedness|gold|compositionality|mean
  figure: &figure value|plausibility|mean(rat(ing)?|relatedness|similarity|score)  # the score, if nothing else is
  answer: answer|correct|correctanswer
  foil: (foil|distractor|choice|option|wrong|candidate)s?\w{0,2}
  label: label|class|category
  relation: relation|rel
  split: split
  subject: subject
  verb: verb
  object: object
compositionality:  # the score is the first of `score`, `rating` and `figure` that the header has
  phrase: (phrase|compound|nouncompound|expression|idiom|mwe)s?(lemma|surface|form)?|question|stem|query
  first: (word|phrase|term|item|sentence|text)[1a]
  second: (word|phrase|term|item|sentence|text)[2b]
  dependent: dependent|modifier
  head: head
  score: (mean|avg|average)?(compositionality|literality|literalness)(mean|avg|score|rating)?|cpdmean
  rating: *score
  figure: *figure
  relation: relation|rel
word-in-context:  # either column of a word may hold it as it is written, or its lemma
  first: (sentence|text|context|example)[1a]
  second: (sentence|text|context|example)[2b]
  lemma: word|target|targetword|lemma
  lemma1: (word|target|lemma)[1a]
  lemma2: (word|target|lemma)[2b]
  form: string|form|token
  form1: (string|form|token)[1a]
  form2: (string|form|token)[2b]
  score: *score
  figure: *figure
  label: label|tag|same  # the score, if neither of those is there
ranking:
  query: query|term|question
  item: item|candidate|property|document|text
  relevant: relevant|relevance
substitution:
  target: target|word
  context: context|partner
  phrase: phrase|text
  relation: relation|rel
  role: role
  gold: gold|substitutes|answers?
  foil: (foil|distractor|wrong|candidate)s?\w{0,2}
