# The lexicon from which `distcomp demo` generates its corpus. A language model wrote it.
#
# Words come in groups of near neighbours, the most frequent first. A word belongs to one group,
# and a group may name the groups of any topic:
#   modifiers          adjective or noun groups that may stand before these nouns
#   subjects, objects  noun groups that these verbs take; no objects means intransitive
#   scene              prepositional phrases (preposition, noun group) that these words bring along

examples:
  words: [car, violin, red]
  # The lexicon allows these, and the generator holds them back.
  unseen: [purple car, steal violin]

# An idiom takes the place, and so the contexts, of a word of the group `like`, in `share` of that
# group's uses. Its two words never form a literal phrase.
idioms:
  - {relation: AN, phrase: red tape, like: rules, share: 0.09}
  - {relation: AN, phrase: hot dog, like: snacks, share: 0.08}
  - {relation: NN, phrase: couch potato, like: viewers, share: 0.12}
  - {relation: VO, phrase: kick bucket, like: dying, share: 0.15}
  - {relation: VO, phrase: spill bean, like: confessing, share: 0.28}

adverbs: very quite rather fairly unusually

uncountable: >-
  tape paper string cardboard bureaucracy paperwork paint mustard ketchup mayonnaise relish
  water milk juice wine

plurals: {potato: potatoes, tomato: tomatoes, thief: thieves, wolf: wolves}

# The past tense, then the participle where it differs.
pasts:
  buy: bought
  cut: cut
  drive: drove driven
  eat: ate eaten
  feed: fed
  grow: grew grown
  hide: hid hidden
  scrap: scrapped
  scrub: scrubbed
  sell: sold
  skid: skidded
  slit: slit
  snip: snipped
  steal: stole stolen
  stop: stopped
  throw: threw thrown
  win: won

topics:
  transport:
    nouns:
      vehicles:
        words: car truck van bus taxi jeep
        modifiers: colours speeds ages
        scene: [on roads, along roads, near stops]
      roads: {words: road street highway lane avenue, modifiers: widths towns, scene: [near stops]}
      stops: {words: garage junction depot roundabout, modifiers: towns crowding, scene: [on roads]}
      parts: {words: engine wheel brake tyre, modifiers: vehicles damage, scene: [at stops]}
      drivers:
        words: driver mechanic motorist chauffeur
        modifiers: vehicles skills
        scene: [at stops, on roads]
      towns: {words: city town village suburb, modifiers: crowding, scene: [near roads]}
    adjectives:
      speeds: {words: fast slow speedy sluggish, scene: [in races]}
      widths: {words: wide narrow broad long}
      crowding: {words: busy quiet crowded empty}
    verbs:
      driving:
        words: drive park steer reverse
        subjects: drivers
        objects: vehicles
        scene: [along roads]
      halting: {words: stop stall skid swerve, subjects: vehicles drivers, scene: [at stops]}

  food:
    nouns:
      snacks:
        words: sandwich burger sausage pizza pie
        modifiers: heat tastes vegetables
        scene: [with sauces, at eateries]
      dishes:
        words: soup stew curry salad casserole
        modifiers: heat tastes vegetables
        scene: [in pots, at eateries]
      sauces: {words: mustard ketchup mayonnaise relish, modifiers: tastes, scene: [at eateries]}
      drinks: {words: water milk juice wine, modifiers: heat fruits, scene: [from containers]}
      pots: {words: pan pot bowl wok, modifiers: heat dishes, scene: [at eateries]}
      eateries: {words: restaurant cafe canteen kiosk, modifiers: snacks towns crowding}
      cooks: {words: chef cook baker waiter, modifiers: eateries skills, scene: [at eateries]}
      stoves: {words: oven stove grill fire}
    adjectives:
      heat: {words: hot warm cold lukewarm, scene: [from stoves]}
      tastes: {words: tasty spicy salty sweet, scene: [with sauces]}
    verbs:
      cooking:
        words: prepare bake fry boil
        subjects: cooks
        objects: snacks dishes vegetables
        scene: [over stoves, in pots]
      eating:
        words: eat taste devour
        subjects: family customers
        objects: snacks dishes fruits
        scene: [at eateries]
      pouring:
        words: spill pour splash
        subjects: cooks family
        objects: drinks dishes
        scene: [onto furniture, from containers]

  garden:
    nouns:
      vegetables:
        words: potato bean carrot onion tomato
        modifiers: ripeness plots
        scene: [in plots, from plots]
      fruits: {words: apple pear plum cherry peach, modifiers: ripeness colours, scene: [in plots]}
      flowers: {words: rose tulip daisy lily, modifiers: colours plots, scene: [in plots]}
      plots: {words: garden field farm orchard, modifiers: vegetables fruits flowers}
      growers: {words: farmer gardener grower, modifiers: fruits vegetables, scene: [in plots]}
      harvests: {words: harvest crop market}
    adjectives:
      ripeness: {words: fresh ripe rotten raw, scene: [from harvests]}
    verbs:
      growing:
        words: grow plant pick gather
        subjects: growers
        objects: vegetables fruits flowers
        scene: [for harvests]
      thriving: {words: sprout wilt thrive, subjects: vegetables flowers, scene: [before harvests]}

  animals:
    nouns:
      pets:
        words: dog cat puppy kitten terrier
        modifiers: tempers sizes ages
        scene: [near shelters, with leads]
      livestock:
        words: horse cow goat pig donkey
        modifiers: tempers sizes plots
        scene: [near shelters, in plots]
      predators: {words: wolf fox bear lynx, modifiers: tempers wilds, scene: [in wilds]}
      shelters: {words: kennel barn shed stable, modifiers: pets livestock materials}
      leads: {words: leash collar harness, modifiers: colours widths}
      wilds: {words: forest mountain valley marsh}
      looks: {words: stare gaze glare}
    adjectives:
      tempers: {words: fierce tame hungry timid, scene: [with looks]}
      sizes: {words: big small huge tiny}
    verbs:
      tending:
        words: feed groom stroke
        subjects: growers family
        objects: pets livestock
        scene: [in shelters]
      chasing:
        words: chase hunt attack
        subjects: predators pets
        objects: livestock predators
        scene: [through wilds]
      growling: {words: growl howl snarl, subjects: pets predators, scene: [outside shelters]}

  office:
    nouns:
      rules:
        words: regulation rule bureaucracy paperwork procedure
        modifiers: strictness agencies
        scene: [at agencies, for permits]
      permits:
        words: permit licence visa certificate
        modifiers: agencies vehicles
        scene: [from agencies, under rules]
      agencies: {words: ministry council government agency, modifiers: towns}
      officials:
        words: official clerk inspector bureaucrat
        modifiers: agencies strictness
        scene: [at agencies]
      stationery:
        words: tape paper ribbon string cardboard
        modifiers: colours sizes
        scene: [for parcels, from furniture]
      parcels: {words: parcel envelope package gift, modifiers: sizes colours}
      blades: {words: blade cutter razor}
    adjectives:
      strictness: {words: strict rigid tedious pedantic, scene: [at agencies]}
    verbs:
      ruling:
        words: impose enforce simplify scrap
        subjects: officials agencies
        objects: rules
        scene: [for permits]
      issuing:
        words: issue approve renew
        subjects: officials agencies
        objects: permits
        scene: [under rules]
      cutting:
        words: cut snip slit
        subjects: family customers
        objects: stationery parcels
        scene: [with blades]

  home:
    nouns:
      furniture:
        words: couch table chair sofa desk
        modifiers: colours materials rooms
        scene: [in rooms]
      containers:
        words: bucket barrel tub jug
        modifiers: materials drinks damage
        scene: [in rooms, near furniture]
      rooms: {words: kitchen bedroom hall cellar attic, modifiers: sizes}
      materials: {words: oak steel plastic pine}
      family: {words: mother father boy girl uncle, modifiers: ages moods, scene: [in rooms]}
      cloths: {words: sponge cloth rag brush, modifiers: rooms}
      flaws: {words: crack dent hole scratch}
      shades: {words: shade hue tint paint, modifiers: sheens}
      eras: {words: decade era century generation}
    adjectives:
      colours: {words: red blue green yellow purple black, scene: [with shades, in shades]}
      sheens: {words: bright pale glossy vivid}
      damage: {words: broken rusty faulty cracked, scene: [with flaws]}
      ages: {words: old young aged, scene: [from eras]}
      moods: {words: happy sad angry cheerful}
    verbs:
      cleaning:
        words: wash clean scrub polish
        subjects: family drivers
        objects: vehicles furniture containers pots
        scene: [with cloths]
      mending:
        words: repair mend fix
        subjects: drivers family
        objects: parts furniture instruments
        scene: [with tools]

  leisure:
    nouns:
      instruments:
        words: violin guitar piano cello flute
        modifiers: sounds styles damage
        scene: [at concerts, in bands]
      tunes:
        words: song melody tune ballad
        modifiers: sounds styles instruments
        scene: [at concerts]
      musicians:
        words: musician singer pianist composer
        modifiers: styles skills
        scene: [in bands]
      bands: {words: band orchestra quartet, modifiers: styles towns}
      concerts: {words: concert festival recital, modifiers: styles instruments}
      styles: {words: jazz rock folk}
      echoes: {words: tone echo timbre}
      viewers: {words: viewer idler slacker, modifiers: moods shows, scene: [before screens]}
      shows: {words: film sitcom cartoon drama, modifiers: sizes, scene: [on screens]}
      screens: {words: television screen laptop}
    adjectives:
      sounds: {words: loud soft mellow shrill, scene: [with echoes]}
    verbs:
      playing:
        words: play practise rehearse
        subjects: musicians bands
        objects: instruments tunes
        scene: [at concerts]
      watching: {words: watch record enjoy, subjects: viewers, objects: shows, scene: [on screens]}
      idling: {words: doze yawn snore, subjects: viewers pets, scene: [before screens]}

  sport:
    nouns:
      athletes:
        words: player striker athlete goalkeeper
        modifiers: skills speeds teams
        scene: [at grounds, in races]
      balls: {words: ball football puck, modifiers: colours sizes, scene: [at grounds]}
      races: {words: race match tournament contest, modifiers: teams towns, scene: [at grounds]}
      teams: {words: team club squad, modifiers: towns}
      grounds: {words: stadium arena pitch, modifiers: towns crowding}
      goals: {words: goal net post}
      awards: {words: medal prize diploma}
    adjectives:
      skills: {words: skilled talented famous expert, scene: [with awards]}
    verbs:
      kicking:
        words: kick throw toss
        subjects: athletes
        objects: balls containers
        scene: [into goals, at goals]
      winning:
        words: win enter dominate
        subjects: athletes teams
        objects: races
        scene: [for awards]

  health:
    nouns:
      patients: {words: patient invalid pensioner, modifiers: frailty clinics, scene: [in clinics]}
      medics: {words: doctor nurse surgeon, modifiers: clinics skills, scene: [in clinics]}
      clinics: {words: hospital clinic hospice, modifiers: towns crowding}
      illnesses: {words: fever infection disease tumour, scene: [in clinics]}
      medicines: {words: drug pill vaccine, modifiers: illnesses}
    adjectives:
      frailty: {words: sick frail weak, scene: [with illnesses]}
    verbs:
      healing:
        words: treat cure examine
        subjects: medics
        objects: patients illnesses
        scene: [with medicines]
      dying:
        words: die perish succumb
        subjects: patients family
        scene: [after illnesses, in clinics]

  trade and crime:
    nouns:
      customers: {words: customer shopper tourist, modifiers: moods shops, scene: [at shops]}
      shops: {words: shop store auction, modifiers: towns instruments furniture}
      prices: {words: price discount profit}
      tools: {words: hammer wrench screwdriver, modifiers: damage}
      criminals: {words: thief burglar robber suspect, modifiers: moods, scene: [after crimes]}
      police: {words: detective officer sheriff, modifiers: towns skills, scene: [after crimes]}
      crimes: {words: robbery burglary raid, modifiers: shops}
    verbs:
      trading:
        words: buy sell order
        subjects: customers
        objects: vehicles instruments furniture stationery
        scene: [at prices, at shops]
      stealing:
        words: steal snatch hide
        subjects: criminals
        objects: vehicles instruments parcels
        scene: [during crimes]
      arresting:
        words: arrest question charge
        subjects: police
        objects: criminals
        scene: [for crimes]
      confessing:
        words: confess talk squeal
        subjects: criminals
        scene: [to police, about crimes]
