version: 1
about: Predicts where people look in each frame of a video, from still saliency and motion.
inputs:
  image: {type: Image, size: 400}
nodes:
  still:    {use: saliency, in: {image: image}}
  motion:   {use: motion.contrast, in: {image: image}}
  fusion:
    use: fusion.weighted
    in: {maps: [still, motion]}
    with: {weights: {still: 1, motion: 3}, stretch: false}
  saliency: {use: maps.unit_range, in: {values: fusion}}
outputs: {saliency: saliency}
