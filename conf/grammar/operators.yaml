# The tags and labels that mark a negation, a number, a modal or a word such as "why".
# A spelling that a corpus mostly marks so is read so in queries. languages.yaml lists more words.

negation:
  tags: [XX0, XX, PTKNEG]
  labels: [neg, "*:neg", NG, ng]
number:
  tags: [NUM, CD, CARD, CRD*, MC, MC1, MC2, NNO, RG]
modal:
  tags: [MD, VM0, VM, VMK, VMFIN, VMINF, VMPP]
wh-adverb:
  tags: [WRB, AVQ, RRQ, RRQV, PWAV]
