- id: half-lost
  title: Half of the flips are lost
  about: Three heads and a tail were seen.
  scenario: {lab: lost, heads: 3, tails: 1, lost: 4}
