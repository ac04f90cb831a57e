version: 1
about: Burlone's motion pathway, with Milanese's alerting in place of Collins's segmentation.
extends: burlone-novelty
nodes:
  background: {use: milanese-alerting}
