# What distcomp knows of each language, by its ISO 639-1 code. Any other works with the defaults.
#   common: very frequent words, by which a corpus is recognised; or script: its own letters
#   relations: changes to those of relations.yaml
#   particles: prefix, if a verb and its particle are written as one word when they meet
#   links: what may end the first part of a closed compound. "-e" takes that letter away.
#   prefixes: beginnings that look like words, and so are never a compound's first part
#   suffixes: endings that look like words, and so are never a compound's head
#   hyphenated: prefixes that `parse` keeps with their word, whose lemma then has no hyphen. "re-e"
#     loses it only before an e.
#   dotless: I is the capital of ı
#   operators: negations, numbers, modals and wh-adverbs, beside those that the corpus's parse marks
#   contractions: what a word stands for; * is any beginning. One with no operator in it is used
#     only if the corpus lacks the word, as a treebank does that has "in dem" for "im".
#   tasks: scored in place of the English ones

en:
  common: the of and to is was that with for it are by this have which
  hyphenated: anti bi co counter de-e inter intra macro micro multi neo non over post pre re-e semi
    socio sub super trans ultra under
  operators:
    negation: not n't no never neither nor none nobody nothing nowhere
    number: zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
      fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty
      ninety hundred thousand million billion trillion
    modal: can could may might must shall should will would ought
    wh-adverb: how when where why
  contractions:
    {cannot: can not, "can't": can not, "won't": will not, "shan't": shall not, "ain't": is not,
     "*n't": "* not", "*'ll": "* will", dont: do not, doesnt: does not, didnt: did not,
     isnt: is not, arent: are not, wasnt: was not, werent: were not, hasnt: has not, havent: have not,
     couldnt: could not, shouldnt: should not, wouldnt: would not}
de:
  common: der die das und ist nicht den dem ein eine mit von zu sich auch wir für auf dass im
  particles: prefix
  links: ["", s, es, n, en, e, er, ens, "-e", "-e+s", "-en", "-n", "-en+e"]
  prefixes: [auf, aus, bei, dar, durch, ein, ent, fort, gegen, her, hin, hinter, los, miss, miß, mit,
             nach, rück, über, unter, ver, vor, weg, wider, wieder, zer, zurück]
  suffixes: [schaft, heit, keit, tum, ling, chen, lein, nis, sal, bar, sam, haft, los, ion, ist, ant,
             ent, eur, rei, rin, ung, tät, gen, ten, ter, ler, ner, ger, rung, lung, innen]
  operators:
    negation: nicht kein keine keinen keinem keiner keines nie niemals niemand nichts nirgends weder
    number: null eins zwei drei vier fünf sechs sieben acht neun zehn elf zwölf zwanzig dreißig vierzig
      fünfzig sechzig siebzig achtzig neunzig hundert tausend
    modal: können müssen dürfen sollen wollen mögen
    wh-adverb: wann warum weshalb wieso wo woher wohin
  contractions:
    {am: an dem, ans: an das, aufs: auf das, beim: bei dem, durchs: durch das, fürs: für das,
     im: in dem, ins: in das, übers: über das, ums: um das, vom: von dem, zum: zu dem, zur: zu der}
  tasks: [de-simlex, de-wordsim353]
nl:
  operators: {negation: niet geen nooit niemand niets nergens noch}
  common: het een van en dat niet zijn op voor met ook wordt maar aan werd naar
  particles: prefix
  links: ["", s, en, e, er, n, "-en"]
  prefixes: [aan, bij, door, her, mee, mis, onder, ont, over, tegen, toe, uit, ver, voor, weer]
  suffixes: [heid, schap, dom, ling, ing, ster, aar, baar, loos, tje, nis, ist, ant, ent]
sv:
  operators: {negation: inte ej icke ingen inget inga aldrig ingenting}
  common: och att det som är på för med inte till av den har ett jag
  links: ["", s, e, o, u, "-a", "-e", "-a+o", "-a+u", "-a+e", "-e+s"]
  prefixes: [efter, fram, för, med, miss, mot, sam, till, under, upp, åter, över]
  suffixes: [het, skap, dom, ing, ning, are, else, ande, ende, bar, ist, ant, ent]
da:
  operators: {negation: ikke ingen intet aldrig ingenting}
  common: og at det som er på til ikke med af den har et jeg blev efter
  links: &danish ["", s, e, n, er, "-e"]
  prefixes: &danish_prefixes [efter, etter, for, frem, med, mis, mod, mot, opp, over, sam, til, under]
  suffixes: &danish_suffixes [hed, het, skab, skap, dom, ing, ning, else, bar, ist, ant, ent]
"no":
  operators: {negation: ikke ikkje ingen intet aldri ingenting}
  common: og å det som er på til ikke med av den har et jeg ble etter
  links: *danish
  prefixes: *danish_prefixes
  suffixes: *danish_suffixes
is:
  operators: {negation: ekki enginn engin ekkert aldrei}
  common: og að er sem í á ekki við til það um með fyrir var hann
  links: ["", s, ar, a, u, na, ur, "-ur", "-ur+s", "-ur+a", "-ur+ar", "-i+a", "-a+u", "-a+na", "-r+s"]
  suffixes: [leiki, skapur, dómur, ing, ari, un]
fi:
  operators: {negation: ei en et emme ette eivät älä}
  common: ja on ei että oli se hän mutta kun myös ovat joka niin kuin
  links: ["", n, "-nen+s"]
  suffixes: [minen, lainen, läinen, uus, yys]
hu:
  common: az és hogy nem egy is meg van volt csak még már vagy
  particles: prefix
  operators: {negation: nem ne sem soha senki semmi nincs}
fr:
  operators: {negation: ne n' pas jamais aucun aucune rien ni}
  contractions: {au: à le, aux: à les, du: de le, des: de les}
  common: le la les des et est une du dans que pour qui pas au sur un il
  relations: &adjective_after {AN: {typed: head-first}, NN: {typed: head-first, order: any}}
es:
  common: el la los las del que por una con para se su es como al un y
  relations: *adjective_after
  operators: {negation: no nunca jamás nadie nada ningún ninguna ninguno ni}
  contractions: {al: a el, del: de el}
it:
  common: il di che della per non una sono con del gli nel è alla anche
  relations: *adjective_after
  operators: {negation: non mai nessun nessuno nessuna niente né}
pt:
  common: não uma com do da os para em que dos ao foi mais são
  relations: *adjective_after
  operators: {negation: não nunca jamais ninguém nada nenhum nenhuma nem}
ca:
  common: els amb una que per les dels és al més també aquest
  relations: *adjective_after
  operators: {negation: no mai ningú ni}
ro:
  common: și în cu pe este care din nu să pentru fost sunt
  relations: *adjective_after
  operators: {negation: nu niciodată nimeni nimic nici}
vi:
  common: của và là có không được trong những một các cho người này
  relations: *adjective_after
  operators: {negation: không chưa chẳng}
id:
  common: yang dan di dengan untuk tidak ini dari itu dalam pada adalah
  relations: *adjective_after
  operators: {negation: tidak bukan tak belum jangan}
tr:
  common: ve bir bu için ile çok olarak daha her gibi ama olan değil
  dotless: true
  operators: {negation: değil}
az:
  common: və bir bu üçün ilə çox də olan edir kimi amma deyil
  dotless: true
  operators: {negation: deyil}
pl:
  common: się nie na że jest do to jak przez ale oraz który
  operators: {negation: nie nigdy nikt nic żaden}
cs:
  common: se na je že to jako ale pro jsou byl který také
  operators: {negation: ne nikdy nikdo nic žádný}
ru:
  common: и в не на что с как это по он но из был
  operators: {negation: не нет ни никогда никто ничто}
uk:
  common: і в не на що з як це до він але від був
  operators: {negation: не ні ніколи ніхто ніщо}
ar:
  common: في من على أن إلى التي الذي هذا عن مع كان
  relations: *adjective_after
  operators: {negation: لا لم لن ليس}
fa:
  common: در به از که این را با است برای آن شد
  relations: *adjective_after
  operators: {negation: نه هرگز هیچ}
hi:
  common: है के में की और से हैं का को पर यह कि
  operators: {negation: नहीं न मत}
he:
  script: א-ת
  relations: *adjective_after
  operators: {negation: לא אין}
th:
  script: ก-๛
  relations: *adjective_after
  operators: {negation: ไม่}
el:
  script: ά-ώ
  operators: {negation: δεν δε μην όχι}
ko:
  script: 가-힣
  operators: {negation: 안 못}
ja:
  script: ぁ-ヿ
  operators: {negation: ない ぬ}
zh:
  script: 一-鿿
  operators: {negation: 不 没 沒 没有 沒有 未}
