version: 1
about: Burlone's still pathway with the texture channel that the thesis proposes.
extends: burlone-saliency
nodes:
  texture: {use: maps.texture, in: {maps: [intensity]}}
  fusion:  {in: {maps: {texture: texture}}, with: {empty: 0.001}}
