version: 1
about: Milanese's attention with its history map, so that each step visits new regions.
extends: milanese-saliency
inputs:
  image: {repeat: 5}
nodes:
  history: {use: attention.history, in: {maps: conspicuity, attended: previous(regions)}}
  fusion:  {in: {maps: history}}
