version: 1
extends: saliency-deep
about: Predicts where people look, from DINOv2's layers and the channels of saliency.
nodes:
  backbone: {with: {model: facebook/dinov2-small, layers: [6, 9, 12], size: 518, bits: 8}}
  fusion:   {with: {file: data/readout-large.npz}}
