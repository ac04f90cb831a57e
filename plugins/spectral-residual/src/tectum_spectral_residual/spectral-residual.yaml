version: 1
about: Spectral residual saliency (Hou and Zhang 2007).
inputs:
  image: {type: Image, size: 64, color: grey}
nodes:
  residual: {use: spectral.residual, in: {image: image}}
  blur:     {use: maps.blur, in: {values: residual}, with: {sigma: 0.04}}
outputs: {saliency: blur}
