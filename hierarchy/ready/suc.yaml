# The nine name types of the Stockholm-Umeå Corpus, and their reduction to the four of Persson (2017).
# The tagloom project drew this: that paper's own mapping is unpublished. Animals and mythical
# beings count as persons, as they do in the National Library of Sweden's converter.
tags:
  person: [animal, myth]
  place: []
  inst: []
  other: [product, work, event]
tagsets:
  suc: [person, animal, myth, place, inst, product, work, event, other]
  suc-4: {person: person, location: place, organization: inst, other: other}
