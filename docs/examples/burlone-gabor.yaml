version: 1
about: Burlone's still pathway with Gabor filters in place of the learned ones (Fig. 16).
extends: burlone-saliency
nodes:
  edge_filters: {use: filters.gabor}
