version: 1
extends: novelty
about: Lists and names every visit, and finds the unusual ones, by their class and looks too.
nodes:
  # Observe
  describe:   {use: deep.describe, in: {crops: crops}}

  # Judge
  join:       {in: {descriptions: describe}}
  classes:    {use: visits.classes, in: {features: features, descriptions: join.descriptions}}
  customs:    {in: {features: classes}}
  hours:      {in: {features: classes}}
  kinds:      {use: normality.categorical, in: {features: classes, descriptions: classes.descriptions}}
  appearance: {use: normality.neighbours, in: {features: classes, descriptions: classes.descriptions}}
  surprise:   {in: {scores: {kinds: kinds, appearance: appearance}}}
  events:     {in: {descriptions: classes.descriptions}}
  activity:   {in: {descriptions: classes.descriptions}}
keep: {descriptions: describe}
