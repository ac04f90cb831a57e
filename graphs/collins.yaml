version: 1
about: Collins's motion segmentation, as Burlone uses it.
inputs:
  image: {type: Image, size: 384, color: grey}
nodes:
  smooth:     {use: image.smooth, in: {image: image}}
  model:      {use: background.collins, in: {image: smooth}}
  fill:       {use: background.fill, in: {outlines: model.moving, interiors: model.differing}}
  morphology: {use: motion.morphology, in: {mask: fill}}
outputs: {mask: morphology}
