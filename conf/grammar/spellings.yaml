# What a task's word is looked for as, in a corpus that lacks it. Spellings go both ways.
spellings: {centre: center, defence: defense, emphasise: emphasize, labour: labor, programme: program, datum: data}
lemmas: {better: good, earlier: early, further: far, older: old}
