version: 1
about: Finds the moments that are unusual for a fixed camera's scene. It needs no labels or tuning.
inputs:
  image: {type: Image, size: 360, rate: 9, color: grey}
  small: {type: Image, size: 160, rate: 2.5}  # shape and colour change slowly
nodes:
  background:  {use: background.adaptive, in: {image: small}}
  zones:       {use: motion.zones, in: {image: small}}
  flow:        {use: motion.flow, in: {image: image, within: zones}}
  traits:
    use: novelty.traits
    in: {motion: flow, mask: background, image: small, disturbed: background.disturbed}
  customs:     {use: novelty.customs, in: {traits: traits, image: image}}
  pools:
    use: novelty.pools
    in: {motion: customs.odd}
    with: {young_samples: 0, capacity: 2, gap: 3}
  habituation: {use: novelty.habituation, in: {exposure: pools.passing}, with: {rate: 15}}
  surprise:    {use: novelty.discount, in: {surprise: customs, habituation: habituation}}
  score:       {use: novelty.level, in: {surprise: surprise, lost: background.lost}}
  events:      {use: novelty.moments, in: {surprise: surprise, image: image, lost: background.lost}}
  hindsight:
    use: novelty.hindsight
    in: {events: events.events, rules: events.rules, warm_up: customs.warm_up}
outputs: {novelty: score, events: hindsight}
report:
  The usual motion (yellow where it is busiest): customs.norms
