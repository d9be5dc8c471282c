"""From equation to picture to code: derivations with a run's numbers, EM in plain numpy, and the general algorithm."""
