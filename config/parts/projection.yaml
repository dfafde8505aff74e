circle:
  ranks:
    pilots: [1000, 6000, 10000]
    noise_sds: [0, 0.02, 0.06]
    radii: [0.15, 0.3, 0.6, 1.2, 2.1]
    views: 10000
    trials: 20
  projection:
    pilot: 10000
    sensing: {queries: 96, views: 10000, calibration_pairs: 10000}
    noise_sd: 0.06
    radius: 0.3
    repeats: 40
  risk: 0.05

surfaces:
  shapes: {roll_scale: 15, torus_major_radius: 2, torus_minor_radius: 0.65}
  pilot: 20000
  sensing: {queries: 2000, views: 4096, calibration_pairs: 512}
  noise_sds: [0.02, 0.06, 0.12]
  roll_radius: 0.16
  torus_radius: 0.25
  risk: 0.05

flows:
  lorenz:
    parameters: [24, 28, 40]
    initial_low: [-15, -20, 5]
    initial_high: [15, 20, 40]
    scale: 30
    radius: 0.1
  rossler:
    parameters: [4, 5.7, 8.5]
    initial_low: [-5, -5, 0]
    initial_high: [5, 5, 1]
    scale: 15
    radius: 0.12
  dt: 0.02
  t_end: 40.02
  pilots: [1000, 6000, 10000]
  sensing: {queries: 2000, views: 1024, calibration_pairs: 512}
  noise_sd: 0.02
  risk: 0.05

digits:
  source: sample
  folder: null
  url: https://ossci-datasets.s3.amazonaws.com/mnist/
  pilot: 8000
  pilot_draws: 12
  anchors_per_digit: 4
  radii: [0.16, 0.2, 0.24, 0.28]

sharp_denoise:
  noise_sds: [0.002, 0.02, 0.06, 0.12]
  queries: 2000
