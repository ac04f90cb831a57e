version: 1
about: The alerting system of Milanese, Gil and Pun (1995), which outlines moving objects.
inputs:
  image: {type: Image, size: 384, color: grey}
nodes:
  pyramid:    {use: alerting.pyramid, in: {image: image}}
  derivative: {use: alerting.derivative, in: {levels: pyramid}}
  estimate:   {use: alerting.estimate, in: {derivative: derivative}}
  relax:      {use: alerting.relax, in: {estimates: estimate}}
  hulls:      {use: alerting.hulls, in: {masks: relax.masks, derivative: derivative, pyramid: pyramid}}
outputs: {mask: relax.mask, hulls: hulls}
