version: 1
about: Tracks the people that a detector finds, five times a second. The camera may move.
inputs:
  image: {type: Image, size: 800, rate: 5}
nodes:
  detector: {use: deep.detector, in: {image: image}, with: {only: [person]}}
  tracker:  {use: track.kalman, in: {boxes: detector}}
outputs: {tracks: tracker}
