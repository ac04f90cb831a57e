version: 1
about: Milanese's whole system (1995), which attends to what moves, or else explores the scene.
inputs:
  image: {type: Image, size: 192}
  grey: {type: Image, size: 384, color: grey}
nodes:
  alerting: {use: milanese-alerting, in: {image: grey}}
  static:   {use: milanese-history, in: {image: image}}
  choice:   {use: attention.prefer, in: {first: alerting.hulls, otherwise: static.regions}}
outputs: {regions: choice}
