# What distcomp knows of each language, by its ISO 639-1 code. Any other works with the defaults.
#   common: very frequent words, by which a corpus is recognised; or script: its own letters
#   relations: changes to those of relations.yaml
#   particles: prefix, if a verb and its particle are written as one word when they meet
#   links: what may end the first part of a closed compound. "-e" takes that letter away.
#   prefixes: beginnings that look like words, and so are never a compound's first part
#   suffixes: endings that look like words, and so are never a compound's head
#   dotless: I is the capital of ı
#   tasks: scored in place of the English ones

en: {common: the of and to is was that with for it are by this have which}
de:
  common: der die das und ist nicht den dem ein eine mit von zu sich auch wir für auf dass im
  particles: prefix
  links: ["", s, es, n, en, e, er, ens, "-e", "-e+s", "-en", "-n", "-en+e"]
  prefixes: [auf, aus, bei, dar, durch, ein, ent, fort, gegen, her, hin, hinter, los, miss, miß, mit,
             nach, rück, über, unter, ver, vor, weg, wider, wieder, zer, zurück]
  suffixes: [schaft, heit, keit, tum, ling, chen, lein, nis, sal, bar, sam, haft, los, ion, ist, ant,
             ent, eur, rei, rin, ung, tät, gen, ten, ter, ler, ner, ger, rung, lung, innen]
  tasks: [de-simlex, de-wordsim353]
nl:
  common: het een van en dat niet zijn op voor met ook wordt maar aan werd naar
  particles: prefix
  links: ["", s, en, e, er, n, "-en"]
  prefixes: [aan, bij, door, her, mee, mis, onder, ont, over, tegen, toe, uit, ver, voor, weer]
  suffixes: [heid, schap, dom, ling, ing, ster, aar, baar, loos, tje, nis, ist, ant, ent]
sv:
  common: och att det som är på för med inte till av den har ett jag
  links: ["", s, e, o, u, "-a", "-e", "-a+o", "-a+u", "-a+e", "-e+s"]
  prefixes: [efter, fram, för, med, miss, mot, sam, till, under, upp, åter, över]
  suffixes: [het, skap, dom, ing, ning, are, else, ande, ende, bar, ist, ant, ent]
da:
  common: og at det som er på til ikke med af den har et jeg blev efter
  links: &danish ["", s, e, n, er, "-e"]
  prefixes: &danish_prefixes [efter, etter, for, frem, med, mis, mod, mot, opp, over, sam, til, under]
  suffixes: &danish_suffixes [hed, het, skab, skap, dom, ing, ning, else, bar, ist, ant, ent]
"no":
  common: og å det som er på til ikke med av den har et jeg ble etter
  links: *danish
  prefixes: *danish_prefixes
  suffixes: *danish_suffixes
is:
  common: og að er sem í á ekki við til það um með fyrir var hann
  links: ["", s, ar, a, u, na, ur, "-ur", "-ur+s", "-ur+a", "-ur+ar", "-i+a", "-a+u", "-a+na", "-r+s"]
  suffixes: [leiki, skapur, dómur, ing, ari, un]
fi:
  common: ja on ei että oli se hän mutta kun myös ovat joka niin kuin
  links: ["", n, "-nen+s"]
  suffixes: [minen, lainen, läinen, uus, yys]
hu: {common: az és hogy nem egy is meg van volt csak még már vagy, particles: prefix}
fr:
  common: le la les des et est une du dans que pour qui pas au sur un il
  relations: &adjective_after {AN: {typed: head-first}, NN: {typed: head-first, order: any}}
es: {common: el la los las del que por una con para se su es como al un y, relations: *adjective_after}
it: {common: il di che della per non una sono con del gli nel è alla anche, relations: *adjective_after}
pt: {common: não uma com do da os para em que dos ao foi mais são, relations: *adjective_after}
ca: {common: els amb una que per les dels és al més també aquest, relations: *adjective_after}
ro: {common: și în cu pe este care din nu să pentru fost sunt, relations: *adjective_after}
vi: {common: của và là có không được trong những một các cho người này, relations: *adjective_after}
id: {common: yang dan di dengan untuk tidak ini dari itu dalam pada adalah, relations: *adjective_after}
tr: {common: ve bir bu için ile çok olarak daha her gibi ama olan değil, dotless: true}
az: {common: və bir bu üçün ilə çox də olan edir kimi amma deyil, dotless: true}
pl: {common: się nie na że jest do to jak przez ale oraz który}
cs: {common: se na je že to jako ale pro jsou byl který také}
ru: {common: и в не на что с как это по он но из был}
uk: {common: і в не на що з як це до він але від був}
ar: {common: في من على أن إلى التي الذي هذا عن مع كان, relations: *adjective_after}
fa: {common: در به از که این را با است برای آن شد, relations: *adjective_after}
hi: {common: है के में की और से हैं का को पर यह कि}
he: {script: א-ת, relations: *adjective_after}
th: {script: ก-๛, relations: *adjective_after}
el: {script: ά-ώ}
ko: {script: 가-힣}
ja: {script: ぁ-ヿ}
zh: {script: 一-鿿}
