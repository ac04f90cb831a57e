version: 1
about: Burlone's still pathway with the intensity channel that the thesis proposes.
extends: burlone-saliency
nodes:
  pyramid:          {use: pyramid.gaussian, in: {maps: [intensity]}, with: {levels: 7, finest: 0}}
  contrast:         {use: pyramid.center_surround, in: {pyramids: pyramid}, with: {level: 0}}
  intensity_fusion: {use: fusion.max_normalized, in: {maps: contrast}}
  fusion:           {in: {maps: {intensity: intensity_fusion}}, with: {empty: 0.001}}
