# The catalogue's biomedical corpora: BC5CDR, NCBI-disease and BioNLP13CG. Their labels are these tags.
# The tagloom project drew this from the corpora's label names. It is not the hierarchy of
# Beryozkin et al. (2019), which is unpublished and covers other corpora.
tags:
  Disease: [Cancer]
  Chemical: [Simple_chemical, Amino_acid]
  Anatomical_system: []
  Cell: []
  Cellular_component: []
  Developing_anatomical_structure: []
  Gene_or_gene_product: []
  Immaterial_anatomical_entity: []
  Multi-tissue_structure: []
  Organ: []
  Organism: []
  Organism_subdivision: []
  Organism_substance: []
  Pathological_formation: []
  Tissue: []
tagsets:
  bc5cdr: [Chemical, Disease]
  bc5cdr-chem: [Chemical]
  bc5cdr-disease: [Disease]
  ncbi-disease: [Disease]
  bionlp13cg: [Amino_acid, Anatomical_system, Cancer, Cell, Cellular_component, Developing_anatomical_structure,
               Gene_or_gene_product, Immaterial_anatomical_entity, Multi-tissue_structure, Organ, Organism,
               Organism_subdivision, Organism_substance, Pathological_formation, Simple_chemical, Tissue]
