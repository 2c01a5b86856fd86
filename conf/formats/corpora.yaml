# Layouts that are known by their lines. The name is a value of ingest.format.
#   line: a pattern that most of the file's first lines match, markup aside
#   columns: as for ingest.columns, once the text has been rewritten
#   rewrite: patterns and their replacements, applied in order to whole lines
#   own_lines: false if rewriting makes several lines of one. Each blank one then stands for a line of the file.

parlamint:
  line: '(?:[^\t]+\t){5}\d+\t(?:[^\t]+\t){4}(?:\d+|-)'
  columns: [form, _, lemma, pos, _, index, label, _, _, _, head]

coca:
  line: '(?:[^\t]*\t[^\t]*\t(?:[a-z]{2,5}\d{0,2}[@%]?(?:_\S+)?|y)|(?:##|@@)\d+\s*.*)'
  needs: '(?m)^(?:##|@@)\d+|\t(?:nn1|vvd|appge)\b'
  columns: [form, lemma, tag]
  rewrite: [['^(?:##|@@)(\d+).*', '<text id="\1">'], ['^<[ph]>\t.*', '<p>']]

# The same after the number of the text; and after those of the text and the token.
coca-by-text:
  line: '\d+\t[^\t]*\t[^\t]*\t\S*'
  needs: '(?m)^\d+\t(?:##|@@)\d+|\t(?:nn1|vvd|appge)\b'
  columns: [_, form, lemma, tag]
  rewrite: [['^\d+\t(?:##|@@)(\d+).*', '<text id="\1">'], ['^(?:\d+\t<[ph]>|textID)\t.*', '<p>']]

coca-numbered:
  line: '\d+\t\d+\t[^\t]*\t[^\t]*\t\S*'
  needs: '(?m)^\d+\t\d+\t(?:##|@@)\d+|\t(?:nn1|vvd|appge)\b'
  columns: [_, _, form, lemma, tag]
  rewrite: [['^\d+\t\d+\t(?:##|@@)(\d+).*', '<text id="\1">'], ['^(?:\d+\t\d+\t<[ph]>|textID)\t.*', '<p>']]

# IPADIC has the lemma as its seventh feature, and UniDic as its eighth, among many more.
mecab-unidic:
  line: '[^\t]+\t[^\t,]+(?:,[^\t,]*){16,}|EOS'
  needs: '(?m)^EOS'
  columns: [form, tag, lemma]
  rewrite: [['^EOS\s*?$', '<s>'], ['\t([^,\n]*),([^,\n]*)(?:(?:,[^,\n]*){5},([^,\n-]*))?.*', '\t\1-\2\t\3']]

mecab:
  line: '[^\t]+\t[^\t,]+(?:,[^\t,]*){5,}|EOS'
  needs: '(?m)^EOS'
  columns: [form, tag, lemma]
  rewrite: [['^EOS\s*?$', '<s>'], ['\t([^,\n]*),([^,\n]*)(?:(?:,[^,\n]*){4},([^,\r\n]*))?.*', '\t\1-\2\t\3']]

# A sentence on each line, and a tag on each word: dog/NN, dog_NN, dog|NN or dog#NN. PKU's brackets around names go.
slashed:
  line: '(?:\S+[/_|#][^\s/_|#]{1,12}(?:\s+|$)){2,}'
  columns: [form, tag]
  own_lines: false
  rewrite: [['(?<!\S)\[(?=[^\s/]+/[a-z])|(?<=[a-z])\][a-z]{1,2}(?!\S)', ''], ['[ \t\r]*\n', ' \x1f'],
            ['(?<![^\s\x1f])([^\s\x1f]+?)(?:[/_|#]([^\s/_|#\x1f]+|#))?[ \t]+', '\1\t\2\n'],
            [' ?\x1f[ \t]*', '<s>\n\n']]
