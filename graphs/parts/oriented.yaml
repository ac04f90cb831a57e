version: 1
about: The conspicuity of one orientation.
extends: ./conspicuity.yaml
nodes:
  gabor:    {use: filters.gabor, with: {phases: [odd, even], side: 7, wavelength: 4}}
  energy:   {use: pyramid.energy, in: {pyramids: pyramids, filters: gabor}}
  contrast: {in: {pyramids: energy}}
