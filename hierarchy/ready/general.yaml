# The catalogue's general corpora, and CoNLL-2003.
# The tagloom project drew this from the corpora's label names and documentation. It is not the
# hierarchy of Beryozkin et al. (2019), which is unpublished and covers other corpora.
# Equal tags do not make equal guidelines: GUM, LitBank and re3d also mark mentions that are no names.
tags:
  Person: [politician, scientist, writer, musicalartist]
  scientist: [researcher]
  Location: [geopolitical, facility]
  geopolitical: [country]
  Organization: [corporation, group, politicalparty, university, government]
  group: [band]
  creative-work: [book, poem, album, song]
  product: [programlang]
  discipline: [field]
  # Each corpus draws the edge of misc for itself, so nothing is put under it.
  misc: []
  event: []
  election: []
  conference: []
  award: []
  academicjournal: []
  magazine: []
  literarygenre: []
  musicgenre: []
  musicalinstrument: []
  astronomicalobject: []
  chemicalcompound: []
  chemicalelement: []
  enzyme: []
  protein: []
  theory: []
  algorithm: []
  metrics: []
  task: []
  derived: []
  nationality: []
  time: []
  money: []
  quantity: []
  document: []
  weapon: []
  militaryplatform: []
  abstract: []
  animal: []
  plant: []
  object: []
  substance: []
  vehicle: []
tagsets:
  conll2003: &four {PER: Person, LOC: Location, ORG: Organization, MISC: misc}
  wikigold: *four
  sec-filings: *four
  swedish-webnews: *four

  uner: &three {PER: Person, LOC: Location, ORG: Organization}
  ewt: *three
  uner-en-ewt: *three
  uner-en-pud: *three
  uner-sv-talbanken: *three
  btc: *three
  btc-a: *three
  btc-b: *three
  btc-e: *three
  btc-f: *three
  btc-g: *three
  btc-h: *three

  wnut17: &wnut {person: Person, location: Location, corporation: corporation, group: group,
                 creative-work: creative-work, product: product}
  wnut17-multilabel: *wnut

  politics: &politics {person: Person, politician: politician, location: Location, country: country,
                       organisation: Organization, politicalparty: politicalparty, election: election,
                       event: event, misc: misc}
  science: &science {person: Person, scientist: scientist, location: Location, country: country,
                     organisation: Organization, university: university, academicjournal: academicjournal,
                     astronomicalobject: astronomicalobject, award: award, chemicalcompound: chemicalcompound,
                     chemicalelement: chemicalelement, discipline: discipline, enzyme: enzyme, event: event,
                     misc: misc, protein: protein, theory: theory}
  ai: &ai {person: Person, researcher: researcher, location: Location, country: country,
           organisation: Organization, university: university, algorithm: algorithm, conference: conference,
           field: field, metrics: metrics, misc: misc, product: product, programlang: programlang, task: task}
  music: &music {person: Person, musicalartist: musicalartist, location: Location, country: country,
                 organisation: Organization, band: band, album: album, song: song, award: award, event: event,
                 misc: misc, musicalinstrument: musicalinstrument, musicgenre: musicgenre}
  literature: &literature {person: Person, writer: writer, location: Location, country: country,
                           organisation: Organization, book: book, poem: poem, award: award, event: event,
                           literarygenre: literarygenre, magazine: magazine, misc: misc}
  crossner-politics: *politics
  crossner-science: *science
  crossner-ai: *ai
  crossner-music: *music
  crossner-literature: *literature

  re3d: &re3d {Person: Person, Location: Location, Organisation: Organization, Nationality: nationality,
               Temporal: time, Money: money, Quantity: quantity, DocumentReference: document,
               Weapon: weapon, MilitaryPlatform: militaryplatform}
  re3d-centcom: *re3d
  re3d-state: *re3d
  re3d-ukgov: *re3d
  re3d-wikipedia: *re3d
  re3d-dfat: *re3d

  gum: &gum {person: Person, place: Location, organization: Organization, event: event, time: time,
             abstract: abstract, animal: animal, plant: plant, object: object, substance: substance}
  gum-interview: *gum
  gum-news: *gum
  gum-bio: *gum
  gum-voyage: *gum
  gum-academic: *gum

  litbank: {PER: Person, LOC: Location, GPE: geopolitical, FAC: facility, ORG: Organization, VEH: vehicle}

  norne-nob: {PER: Person, LOC: Location, GPE_LOC: geopolitical, ORG: Organization, GPE_ORG: government,
              PROD: product, EVT: event, DRV: derived, MISC: misc}
