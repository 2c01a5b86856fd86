# The word classes of each tagset. `*` matches any ending. `other` lists the remaining tags, so
# that a file's tagset can be recognised; of two that fit equally well, the earlier is taken.
# `be` is the passive auxiliary and is never a `verb`. `lemmas` narrows a class to some words.

universal:
  classes:
    noun: [NOUN]
    name: [PROPN]
    pronoun: [PRON]
    adjective: [ADJ]
    adverb: [ADV]
    verb: [VERB]
    auxiliary: [AUX]
    preposition: [ADP]
  other: [CCONJ, CONJ, DET, INTJ, NUM, PART, PRT, PUNCT, SCONJ, SPACE, SYM, X]

penn:
  classes:
    noun: [NN, NNS]
    name: [NNP, NNPS]
    pronoun: [PRP, WP]
    adjective: [JJ*]
    adverb: [RB*]
    verb: [VB*]
    be: [VB*]
    participle: [VBN]
    auxiliary: [MD]
    possessive: [POS]
    preposition: [IN]
  lemmas:
    be: [be, am, is, are, was, were, been, being, "'m", "'re", "'s"]
  other: [CC, CD, DT, EX, FW, LS, PDT, PRP$, RP, SYM, TO, UH, WDT, WP$, WRB, HYPH, NFP, ADD, AFX,
          -LRB-, -RRB-, ".", ",", ":", "(", ")", "``", "''", "$", "#"]

treetagger:
  classes:
    noun: [NN, NNS]
    name: [NP, NPS]
    pronoun: [PP, WP]
    adjective: [JJ*]
    adverb: [RB*]
    verb: [VV*, VH*]
    be: [VB*]
    participle: [VVN, VHN]
    auxiliary: [MD]
    possessive: [POS]
    preposition: [IN]
  other: [CC, CD, DT, EX, FW, IN/that, LS, PDT, PP$, RP, SENT, SYM, TO, UH, WDT, WP$, WRB,
          ",", ":", "(", ")", "``", "''", "$", "#"]

# The BNC's. Of an ambiguous tag such as AJ0-NN1, the first is the likelier.
c5:
  classes:
    noun: [NN0*, NN1*, NN2*]
    name: [NP0*]
    pronoun: [PN*]
    adjective: [AJ*]
    adverb: [AV0*]
    verb: [VV*, VH*, VD*]
    be: [VB*]
    participle: [VVN*, VHN, VDN]
    auxiliary: [VM0]
    possessive: [POS]
    preposition: [PRP*, PRF]
  other: [AT0, AVP*, AVQ*, CJ*, CRD*, DPS, DT0*, DTQ, EX0, ITJ, ORD, PUL, PUN, PUQ, PUR, TO0, UNC,
          XX0, ZZ0]

# German. ADJD, the uninflected adjective, never stands before its noun.
stts:
  classes:
    noun: [NN]
    name: [NE]
    pronoun: [PPER, PRF, PDS, PIS, PRELS, PWS, PPOSS]
    adjective: [ADJA]
    adverb: [ADV, ADJD]
    verb: [VV*]
    be: [VA*]
    participle: [VVPP]
    auxiliary: [VA*, VM*]
    preposition: [APPR, APPRART, APPO]
  lemmas:
    be: [werden, wird, wurde, wurden, worden, geworden, werde, würde, würden]
  other: [APZR, ART, CARD, FM, ITJ, KO*, PAV, PROAV, PDAT, PIAT, PIDAT, PPOSAT, PRELAT, PWAT, PWAV,
          PTK*, TRUNC, XY, "$.", "$,", "$("]

# CLAWS7, as COCA and its sisters write it. A tag may have alternatives after _.
claws7:
  classes:
    noun: [nn*, nd*, NN1*, NN2*, NNT*, NNU*, NNL*]
    name: [np*, NP1*, NP2*]
    pronoun: [pp*, pn*, PP*, PN*]
    adjective: [jj*, JJ*]
    adverb: [rr*, rl*, rt*, rg*, RR*, RL*, RT*, RG*]
    verb: [vv*, vh*, vd*, VV*, VH*, VD*]
    be: [vb*, VB*]
    participle: [vvn*, VVN*]
    auxiliary: [vm*, VM*]
    possessive: [ge, GE]
    preposition: [ii*, io, if, iw, II*, IO, IF, IW]
  other: [at, at1, appge, cc*, cs*, dd*, db*, da, da1, da2, dar, dat, ex, fo, fu, fw, mc*, md, mf, ra, rex, rp,
          to, uh, xx, y, zz*, AT, AT1, APPGE, CC*, CS*, DD*, DB*, DA*, MC*, MD, RP, TO, XX, Y*, ".", ","]

# Swedish, as Sparv writes it.
suc:
  classes:
    noun: [NN]
    name: [PM]
    pronoun: [PN, HP]
    adjective: [JJ, PC]
    adverb: [AB]
    verb: [VB]
    preposition: [PP]
  other: [DT, HA, HD, HS, IE, IN, KN, MAD, MID, PAD, PL, PS, RG, RO, SN, UO]

# TreeTagger's Spanish, and its French and Italian.
treetagger-es:
  classes:
    noun: [NC, NMEA, NMON]
    name: [NP]
    pronoun: [PPX, PPC, REL]
    adjective: [ADJ]
    adverb: [ADV]
    verb: [VL*, VCLI*]
    auxiliary: [VE*, VH*, VM*, VS*]
    preposition: [PREP*, PAL, PDEL]
  other: [ART, CARD, CC*, CM, COLON, CQUE, CSUB*, DASH, DM, FS, INT, LP, NEG, ORD, PPO, QT, QU, RP, SE, SEMICOLON, SYM]

treetagger-fr:
  classes:
    noun: [NOM]
    name: [NAM, NPR]
    pronoun: [PRO*]
    adjective: [ADJ]
    adverb: [ADV]
    verb: [VER*]
    preposition: [PRP*, PRE*]
  other: [ABR, CON, DET*, INT, KON, NUM, PON, PUN*, SENT, SYM]

# Japanese, as MeCab writes it with IPADIC or UniDic: the first two features.
mecab:
  classes:
    noun: [名詞-一般, 名詞-サ変接続, 名詞-普通名詞, 名詞-副詞可能]
    name: [名詞-固有名詞]
    pronoun: [名詞-代名詞, 代名詞*]
    adjective: [形容詞*, 名詞-形容動詞語幹, 形状詞*]
    adverb: [副詞*]
    verb: [動詞-自立, 動詞-一般, 動詞-非自立可能]
    auxiliary: [助動詞*]
  other: [名詞*, 動詞*, 助詞*, 記号*, 補助記号*, 連体詞*, 接続詞*, 接頭*, 接尾*, 感動詞*, フィラー*]

# Chinese: Peking University's tags, as ICTCLAS and jieba write them; and the Penn Chinese Treebank's.
pku:
  classes:
    noun: [n, vn, an, ng, Ng]
    name: [nr*, ns*, nt*, nz*]
    pronoun: [r, rr, rg, rz*, ry, ryt, rys, ryv]
    adjective: [a, b, z, ag]
    adverb: [d, ad, vd]
    verb: [v, vi, vg]
    preposition: [p]
  other: [c, e, f, i, j, k, l, m, mq, o, q, qv, qt, s, t, tg, u, ud*, ug*, uj, ul*, uv, uz*, w, wd, wf, wj, wk*,
          wm, wn, wp, ws, wt, ww, wy*, x, y, eng]

ctb:
  classes:
    noun: [NN, NT]
    name: [NR]
    pronoun: [PN]
    adjective: [JJ, VA]
    adverb: [AD]
    verb: [VV, VE]
    be: [VC]
    preposition: [P]
  other: [AS, BA, CC, CD, CS, DEC, DEG, DER, DEV, DT, ETC, FW, IJ, LB, LC, M, MSP, OD, PU, SB, SP]
