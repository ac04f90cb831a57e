version: 1
about: A centred Gaussian, whatever the picture. It is the baseline for predicting fixations.
inputs:
  image: {type: Image, size: 256, color: grey}
nodes:
  center: {use: maps.center, in: {image: image}}
outputs: {saliency: center}
