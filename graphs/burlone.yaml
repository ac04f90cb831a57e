version: 1
about: Burlone's whole system (2006), the still and the motion pathways on one video.
inputs:
  image: {type: Image, size: 256}
  grey: {type: Image, size: 384, color: grey}
nodes:
  still:    {use: burlone-saliency, in: {image: image}}
  saliency: {use: maps.unit_range, in: {values: still}}
  motion:   {use: burlone-novelty, in: {image: grey}}
outputs:
  saliency: saliency
  habituation: motion.tile_habituation
  novelty: motion.novelty
  events: motion.events
report: {Habituation over time: motion.curve}
