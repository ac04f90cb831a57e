version: 1
about: The saliency model of Itti, Koch and Niebur (1998).
inputs:
  image: {type: Image, size: 800}
nodes:
  intensity:          {use: color.intensity, in: {image: image}}
  opponents:          {use: color.opponents, in: {image: image}}
  grey_pyramid:       {use: pyramid.gaussian, in: {maps: [intensity]}, with: {finest: 1}}
  color_pyramid:      {use: pyramid.gaussian, in: {maps: opponents}}
  brightness:         {use: parts/conspicuity.yaml, in: {pyramids: grey_pyramid}}
  color:
    use: parts/conspicuity.yaml
    in: {pyramids: color_pyramid}
    with: {contrast.split: true}
  at0:   {use: parts/oriented.yaml, in: {pyramids: grey_pyramid}, with: {gabor.angles: [0]}}
  at45:  {use: parts/oriented.yaml, in: {pyramids: grey_pyramid}, with: {gabor.angles: [45]}}
  at90:  {use: parts/oriented.yaml, in: {pyramids: grey_pyramid}, with: {gabor.angles: [90]}}
  at135: {use: parts/oriented.yaml, in: {pyramids: grey_pyramid}, with: {gabor.angles: [135]}}
  orientation_fusion: {use: fusion.amplified, in: {maps: [at0, at45, at90, at135]}}
  fusion:
    use: fusion.amplified
    in: {maps: {intensity: brightness, color: color, orientation: orientation_fusion}}
  blur:               {use: maps.blur, in: {values: fusion}}
  scanpath:           {use: attention.scan, in: {saliency: blur}}
outputs: {saliency: blur}
report: {Scan path: scanpath}
