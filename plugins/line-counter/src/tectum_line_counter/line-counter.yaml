version: 1
about: Counts the objects that cross a line, by default the vertical one through the middle.
extends: motion
nodes:
  counter: {use: counter.line, in: {tracks: tracker}}
outputs: {mask: null, tracks: null, count: counter.total, crossings: counter.crossings}
