version: 1
about: Segments what moves, and tracks it. It needs no training and no detector.
inputs:
  image: {type: Image, size: 384}
nodes:
  background: {use: background.adaptive, in: {image: image}}
  blobs:      {use: motion.blobs, in: {mask: background}, with: {min_area: 0.001, neck: 0.85}}
  tracker:    {use: track.kalman, in: {boxes: blobs}}
outputs: {mask: background, tracks: tracker}
