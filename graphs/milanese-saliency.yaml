version: 1
about: The bottom-up attention of Milanese, Gil and Pun (1995), fused by relaxation.
inputs:
  image: {type: Image, size: 192}
nodes:
  features:    {use: features.milanese, in: {image: image}}
  conspicuity: {use: features.conspicuity, in: {maps: features}}
  fusion:      {use: fusion.relaxation, in: {maps: conspicuity}}
  regions:     {use: attention.regions, in: {saliency: fusion}}
  scanpath:    {use: attention.scan, in: {saliency: fusion}}
outputs: {saliency: fusion, regions: regions}
