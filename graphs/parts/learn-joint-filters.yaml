version: 1
about: Learns the joint colour filters of the graph `saliency`.
inputs:
  image: {type: Image, size: 600}
nodes:
  lab:     {use: color.lab, in: {image: image}, with: {side: 240}}
  patches: {use: ica.patches, in: {maps: lab}, with: {radius: 3, count: 20000}}
  ica:     {use: ica.learn, in: {patches: patches}, with: {components: 32, joint: true}}
outputs: {filters: ica}
