covariance:
  radii: 100

analysis_view:
  sizes: [256, 1024]
  trials: 20

mass:
  sizes: [1024, 16384]
  trials: 10

sharp_mass:
  sizes: [256, 1024]
  trials: 40
  stress_trials: 100
  stress:
    - {name: line, family: all, dimension: 1, ambient: 2, points: 6, noise_sd: 0}
    - {name: saddle, family: all, dimension: 2, ambient: 3, points: 100, noise_sd: 0.002, bend: saddle, curvature: 0.5}
    - {name: false-flat, family: all, dimension: 2, ambient: 3, points: 100, noise_sd: 0.002, bend: saddle, curvature: 0.5, understated: true}
