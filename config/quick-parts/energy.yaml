cantor:
  sizes: [1500]
  trials: 4
  curve_points: 12

single_view:
  main: {sizes: [512, 2048], trials: 8}
  fourier: {sizes: [2048], trials: 4}

sharp_energy:
  partners: 128
  stress_trials: 10
  shard_cases: 12
