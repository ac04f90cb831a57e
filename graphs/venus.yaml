version: 1
about: VENUS (Gaborski and others), which habituates to still saliency and to motion.
inputs:
  image: {type: Image, size: 384, rate: 10}
nodes:
  still:             {use: itti, in: {image: image}, with: {"*fusion": fusion.venus}}
  saliency:          {use: maps.unit_range, in: {values: still}}
  still_habituation: {use: novelty.running_average, in: {saliency: saliency}}
  motion:            {use: motion.directional, in: {image: image}}
  pools:             {use: novelty.pools, in: {motion: motion}}
  habituation:       {use: novelty.sigmoid_habituation, in: {exposure: pools.passing}}
  map:
    use: novelty.combine
    in: {motion: habituation.novelty, still: still_habituation.novelty}
  score:             {use: novelty.mean, in: {novelty: map}}
  events:            {use: novelty.events, in: {novelty: map, image: image}}
  tile_habituation:  {use: novelty.sigmoid_habituation, in: {exposure: pools.standing}}
outputs: {novelty: score, events: events.ranked}
report:
  Still habituation at the end: still_habituation
  Motion habituation at the end: tile_habituation
