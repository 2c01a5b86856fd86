# The roles that each scheme's dependency labels play. A subtype counts as its label, unless it is
# given another role. `other` lists the remaining labels, so that a file's scheme can be recognised.
# A relation may name those under `roles`. `arcs` adds the roles that inferring arcs needs.
# What a `modifier` is follows from the classes of its two words, and from any preposition.

# Universal Dependencies v1 and v2, Stanford, and spaCy's English.
ud:
  roles:
    adjective-modifier: [amod]
    noun-modifier: [compound, nn]
    adverb-modifier: [advmod]
    object: [obj, dobj]
    subject: [nsubj]
    passive-subject: ["nsubj:pass", nsubjpass]
  arcs:
    subject: [nsubj*]
    passive-subject: ["nsubj:pass*"]
    agent: [agent, "obl:agent", "nmod:agent"]
    object: ["obj:*"]
    indirect-object: [iobj*, dative]
    modifier: [amod*, compound, "compound:nn", advmod*, nmod*, obl*, npadvmod, prep, pobj, pcomp,
               acl*, advcl*, partmod, infmod, vmod, tmod]
    possessor: [poss, "nmod:poss", "nmod:gen"]
    apposition: [appos]
    complement: [ccomp*, xcomp*, oprd]
    relative-clause: [relcl, rcmod, "acl:relcl"]
    conjunct: [conj*]
    predicate: [acomp, attr]
    copula: [cop*]
    case: [case*]
    particle: [prt, "compound:prt", "compound:preverb"]
    none: ["nsubj:outer", "nsubj:cop", "compound:lvc", "compound:svc", "compound:redup"]
    determiner: [det*, predet, poss, "nmod:poss"]
    name: [flat*, name]
    preposition: [prep]
  other: [acl*, acomp, advcl*, "advmod:*", agent, appos, attr, aux*, case*, cc*, clf, "compound:*",
          conj*, cop, csubj*, dative, dep, det*, discourse*, dislocated, expl*, fixed, flat*,
          goeswith, infmod, intj, iobj, list, mark*, mwe, name, neg, nmod*, npadvmod, "nsubj:*",
          num*, obl*, oprd, orphan, parataxis, partmod, pcomp, pobj, poss*, preconj, predet, prep,
          prt, punct, quantmod, rcmod, relcl, remnant, reparandum, root, ROOT, tmod, vmod, vocative,
          xcomp]

# PukWaC and WaCkypedia (MaltParser), and the English of CoNLL-2008 and 2009.
wacky:
  roles:
    adjective-modifier: [NMOD]
    noun-modifier: [NMOD]
    adverb-modifier: [AMOD]
    object: [OBJ]
    subject: [SBJ]
    verb-chain: [VC]
  arcs:
    agent: [LGS]
    indirect-object: [IOBJ]
    modifier: [ADV, VMOD, PMOD, DIR, EXT, LOC*, MNR, PRP, TMP, NAME, HMOD]
    apposition: [APPO]
    complement: [OPRD]
    conjunct: [COORD, CONJ]
    predicate: [PRD]
    particle: [PRT]
    determiner: [NMOD]
  verb_chains: rightwards
  other: [ADV, APPO, CC, CLF, CONJ, COORD, DEP, DIR, EXP, EXT, HMOD, HYPH, IM, IOBJ, LGS, LOC*, MNR,
          NAME, OPRD, P, PMOD, POSTHON, PRD, PRN, PRP, PRT, ROOT, SUB, SUFFIX, TITLE, TMP, VMOD]

# German TIGER. spaCy's German models write the same labels in lower case.
tiger:
  roles:
    adjective-modifier: [NK, nk]
    adverb-modifier: [MO, mo]
    object: [OA, oa]
    subject: [SB, sb]
    verb-chain: [OC, oc]
  arcs:
    agent: [SBP, sbp]
    indirect-object: [DA, da]
    modifier: [MNR, mnr, OP, op, CVC, cvc, PNC, pnc, PG, pg]
    possessor: [AG, ag]
    apposition: [APP, app]
    complement: [OC, oc]
    relative-clause: [RC, rc]
    conjunct: [CJ, cj, CD, cd]
    predicate: [PD, pd]
    particle: [SVP, svp]
    determiner: [NK, nk]
  verb_chains: auxiliaries
  flat_prepositions: true
  other: [AC, AG, AMS, APP, AVC, CC, CD, CJ, CM, CP, CVC, DA, DM, EP, JU, MNR, NG, NMC, OA2, OG, OP,
          PAR, PD, PG, PH, PM, PNC, PUNC, RC, RE, ROOT, RS, SBP, SVP, UC, VO, "--",
          ac, ag, ams, app, avc, cc, cd, cj, cm, cp, cvc, da, dm, ep, ju, mnr, ng, nmc, oa2, og, op,
          par, pd, pg, ph, pm, pnc, punct, rc, re, rs, sbp, svp, uc, vo]
