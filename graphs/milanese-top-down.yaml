version: 1
about: Milanese's attention, guided to the objects that it was taught.
extends: milanese-saliency
inputs:
  detail: {type: Image, size: 640}
nodes:
  early:    {use: fusion.relaxation, in: {maps: conspicuity}, with: {iterations: 2}}
  matches:  {use: recognition.memory, in: {image: detail, saliency: early}}
  top_down: {use: recognition.top_down, in: {matches: matches, like: early}}
  fusion:   {in: {top_down: top_down}}
  named:    {use: recognition.label, in: {regions: regions, matches: matches}}
outputs: {regions: named}
report: {Top-down map: top_down}
