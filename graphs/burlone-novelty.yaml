version: 1
about: Burlone's motion pathway (2006), in which each tile habituates to the motion that it sees.
inputs:
  image: {type: Image, size: 384, color: grey}
nodes:
  background:       {use: collins, in: {image: image}}
  blobs:            {use: motion.blobs, in: {mask: background}}
  tracker:          {use: track.nearest, in: {boxes: blobs}}
  tiles:            {use: motion.tiles, in: {mask: background, tracks: tracker}}
  pools:            {use: novelty.pools, in: {motion: tiles}}
  habituation:      {use: novelty.habituation, in: {exposure: pools.passing}}
  score:            {use: novelty.mean, in: {novelty: habituation.novelty}}
  events:           {use: novelty.events, in: {novelty: habituation.novelty, image: image}}
  tile_habituation: {use: novelty.habituation, in: {exposure: pools.standing}}
  curve:            {use: novelty.curve, in: {values: tile_habituation}}
outputs: {novelty: score, events: events.ranked}
report:
  Habituation at the end, from none (dark) to full (bright): tile_habituation
  Habituation over time: curve
