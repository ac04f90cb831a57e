version: 1
extends: saliency
about: Predicts where people look, from MobileNetV3's layers and the channels of saliency.
inputs:
  picture: {type: Image, size: 512}
nodes:
  backbone:
    use: deep.backbone
    in: {image: picture}
    with:
      model: timm/mobilenetv3_large_100.ra_in1k
      layers: [blocks.2, blocks.3, blocks.4, blocks.5]
      size: 512
  fusion:
    in: {layers: backbone}
    with: {file: data/readout-deep.npz, units: 48, sharpness: 0.008, blur: 0.008}
  density: {use: maps.density, in: {values: prior}}
