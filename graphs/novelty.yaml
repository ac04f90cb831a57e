version: 1
about: Lists every visit to a fixed camera's scene, and finds the unusual ones. It needs no labels.
inputs:
  image:  {type: Image, size: 360, rate: 9}
  detail: {type: Image, size: 960, rate: 1}  # only for the pictures of visitors
nodes:
  # Observe: what is there. None of this depends on what is usual.
  steady:     {use: camera.stabilise, in: {image: image}}
  camera:     {use: camera.health, in: {image: steady, shift: steady.shift}}
  background:
    use: background.adaptive
    in: {image: steady, camera: camera}
    with: {sensitivity: 1.4, shade: 0.6}
  plate:      {use: background.plate, in: {image: steady, mask: background, camera: camera}}
  blobs:      {use: motion.blobs, in: {mask: background}, with: {min_area: 0.0003, neck: 0.85}}
  tracker:    {use: track.kalman, in: {boxes: blobs}, with: {confirm: 0}}
  objects:
    use: visits.measure
    in: {tracks: tracker, mask: background, image: steady, plate: plate}
  visitors:   {use: visits.confirm, in: {objects: objects, camera: camera}}
  crops:      {use: visits.crops, in: {visitors: visitors, image: steady, detail: detail}}
  changes:    {use: visits.changes, in: {visitors: visitors, image: steady, camera: camera}}
  views:      {use: visits.views, in: {image: steady, mask: background, camera: camera}}
  flow:       {use: motion.flow, in: {image: steady}}

  # Judge: how unusual it is. This runs from the kept wires, with no decoding.
  zones:      {use: motion.zones}
  join:       # what judges must read these four from here, on the clock and ids of the whole input
    use: visits.join
    in: {visitors: visitors, crops: crops, changes: changes, camera: camera}
  looks:      {use: features.objects, in: {visitors: join.visitors}}
  motion:     {use: features.motion, in: {flow: flow, visitors: join.visitors, camera: join.camera}}
  stays:
    use: features.stays
    in: {visitors: join.visitors, changes: join.changes, camera: join.camera}
  features:   {use: features.within, in: {features: [looks, motion, stays], zones: zones}}
  customs:    {use: normality.gaussian, in: {features: features}}
  hours:      {use: normality.hours, in: {features: features}}
  between:    {use: visits.between, in: {views: views, zones: zones}}
  turnover:   {use: normality.turnover, in: {changes: between.changes, pause: between.pause}}
  surprise:   {use: scores.combine, in: {scores: [customs, hours, turnover]}}
  score:      {use: scores.highest, in: {surprise: surprise, camera: join.camera}}
  events:
    use: novelty.incidents
    in:
      surprise: surprise
      visitors: join.visitors
      crops: join.crops
      changes: join.changes
      camera: join.camera
      between: between.changes
  activity:
    use: visits.activity
    in: {visitors: join.visitors, surprise: surprise, crops: join.crops, zones: zones}
  caveats:    {use: camera.caveats}
keep: {camera: camera, visitors: visitors, crops: crops, changes: changes, views: views, flow: flow}
outputs: {novelty: score, events: events.ranked, activity: activity.visits}
report:
  Caveats: caveats
