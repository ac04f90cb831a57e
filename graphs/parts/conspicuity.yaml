version: 1
about: One of Itti's conspicuity maps, the across-scale sum of centre-surround differences.
inputs: {pyramids: Pyramids}
nodes:
  contrast: {use: pyramid.center_surround, in: {pyramids: pyramids}}
  fusion:   {use: fusion.amplified, in: {maps: contrast}}
outputs: {map: fusion}
