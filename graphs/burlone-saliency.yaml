version: 1
about: Burlone's still pathway (2006), with 24 filters learned by ICA.
inputs:
  image: {type: Image, size: 256}
nodes:
  bank:               {use: ica.bank, with: {file: data/burlone-filters.npz}}
  edge_filters:       {use: ica.chosen, in: {bank: bank}, with: {channels: [intensity]}}
  color_filters:      {use: ica.chosen, in: {bank: bank}, with: {channels: [rg, by]}}
  edge_scales:        {use: filters.scale, in: {filters: edge_filters}}
  color_scales:       {use: filters.scale, in: {filters: color_filters}}
  intensity:          {use: color.intensity, in: {image: image}, with: {weights: luma}}
  opponents:          {use: color.opponents, in: {image: image}}
  colors:             {use: maps.rectify, in: {maps: opponents}}
  edges:              {use: filters.convolve, in: {maps: [intensity], filters: edge_scales}}
  color_responses:    {use: filters.convolve, in: {maps: colors, filters: color_scales}}
  orientation_fusion: {use: fusion.max_normalized, in: {maps: edges}}
  color_fusion:       {use: fusion.max_normalized, in: {maps: color_responses}}
  fusion:
    use: fusion.max_normalized
    in: {maps: {color: color_fusion, orientation: orientation_fusion}}
  scanpath:           {use: attention.scan, in: {saliency: fusion}}
outputs: {saliency: fusion}
report: {Scan path: scanpath}
