version: 1
about: Predicts where people look, from rare patterns, colours and edges, and enclosed shapes.
inputs:
  image: {type: Image, size: 400}
nodes:
  lab:         {use: color.lab, in: {image: image}}
  bank:        {use: ica.bank, with: {file: data/joint-filters.npz}}
  patterns:    {use: rarity.patterns, in: {lab: lab, bank: bank}}
  surround:    {use: rarity.surround, in: {lab: lab}}
  colour:      {use: rarity.colour, in: {lab: lab}}
  orientation: {use: rarity.orientation, in: {lab: lab}}
  detail:      {use: rarity.detail, in: {image: image, lab: lab}}
  fusion:
    use: fusion.readout
    in: {maps: [patterns, surround, colour, orientation, detail]}
    with: {file: data/readout.npz}
  prior:       {use: maps.center_prior, in: {values: fusion}}
  scanpath:    {use: attention.scan, in: {saliency: prior}}
  regions:     {use: attention.top_regions, in: {saliency: prior}}
outputs: {saliency: prior}
report:
  Scan path: scanpath
  Top regions: regions
  What each channel added, and its share of all that they added: fusion.evidence
