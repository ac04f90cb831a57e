version: 1
extends: saliency
about: Predicts where people look, from MobileNetV3's layers and the channels of saliency.
inputs:
  picture: {type: Image, size: 1000}
nodes:
  patterns: {use: off}  # the backbone has all that it would add
  bank:     {use: off}
  backbone:
    use: deep.backbone
    in: {image: picture}
    with:
      model: timm/mobilenetv3_large_100.ra_in1k
      layers: [blocks.2, blocks.3, blocks.4, blocks.5.0.bn2, blocks.5]
      size: 512
  fusion:
    in: {layers: backbone}
    with: {file: data/readout-deep.npz, units: 48, epochs: 12, decay: 3, sharpness: 0.008, blur: 0.006}
  density: {use: maps.density, in: {values: prior}}
