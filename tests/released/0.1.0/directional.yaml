version: 1
about: Finds the moments that are unusual for a fixed camera's scene. It needs no labels or tuning.
inputs:
  image: {type: Image, size: 360, color: grey, rate: 9.0, start: 0, end: null, repeat: 1}
  small: {type: Image, size: 160, color: rgb, rate: 2.5, start: 0, end: null, repeat: 1}
  clock: {type: Clock}
nodes:
  background:
    use: background.adaptive
    in: {image: small, clock: clock}
    with: {sensitivity: 1.0, hold: 120.0}
  zones:
    use: motion.zones
    in: {image: small}
    with:
      watch: []
      ignore: []
  flow:
    use: motion.directional
    in: {image: image, clock: clock}
    with: {tile: 8, max_shift: 14, threshold: 6.0, residual: 0.6}
  traits:
    use: novelty.traits
    in: {motion: flow, mask: background, image: small, clock: clock, disturbed: background.disturbed}
    with: {}
  customs:
    use: novelty.customs
    in: {traits: traits, clock: clock, image: image}
    with: {forget: 86400.0, warm_up: 20.0}
  pools:
    use: novelty.pools
    in: {motion: customs.odd, clock: clock}
    with: {young_samples: 0.0, deviations: 3.0, floor: 0.1, min_speed: 0.005, capacity: 2, gap: 3.0}
  habituation:
    use: novelty.habituation
    in: {exposure: pools}
    with: {rate: 15.0}
  surprise:
    use: novelty.discount
    in: {surprise: customs, habituation: habituation}
    with: {}
  score:
    use: novelty.level
    in: {surprise: surprise, clock: clock, lost: background.lost}
    with: {time: 0.25}
  events:
    use: novelty.moments
    in: {surprise: surprise, clock: clock, image: image, lost: background.lost}
    with: {sensitivity: 1.0, min_length: 0.5, gap: 1.5}
  hindsight:
    use: novelty.hindsight
    in: {events: events.events, rules: events.rules, warm_up: customs.warm_up}
    with: {}
outputs: {novelty: score, events: hindsight}
report: {The usual motion (yellow where it is busiest): customs.norms}
