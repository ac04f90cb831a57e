version: 1
about: Learns intensity and colour filters from photographs by ICA, as Burlone (2006) does.
inputs:
  image: {type: Image, size: 1024}
nodes:
  intensity: {use: color.intensity, in: {image: image}, with: {weights: luma}}
  opponents: {use: color.opponents, in: {image: image}}
  patches:   {use: ica.patches, in: {maps: {intensity: intensity, "": opponents}}}
  ica:       {use: ica.learn, in: {patches: patches}}
  select:    {use: ica.select, in: {bank: ica}}
outputs: {filters: select}
