residual:
  sizes: [256, 1024]
  noise_sds: [0.002, 0.01]
  tilts: [0.0, 0.1]
  bend: 0.4
  radii: [0.8, 0.5, 0.3, 0.18]
  trials: 500
  share: 0.01
  # The paper states neither of these; they were picked because they fit its Table 10.
  calibration_pairs: 512
  pairs_per_point: 8

learned:
  sizes: [16384, 262144, 2097152]
  surface: {bend: 0.4, noise_sd: 0.0005, risk: 0.05, domain: [0.5, 8.0]}
  procedure:
    radii: [0.6, 0.3, 0.15]
    trials: 6
    calibration_pairs: 4096
    tilt: 0.01
    tolerances: [0.5, 1.0]
    jones_constant: 0.2
  diagnostics:
    radii: [0.8, 0.6, 0.4, 0.2]
    profile_trials: 500
    design_points: 500
    profile_pairs: 2000
    covariance_trials: 10
    covariance_pairs: 131072

sharp_residual:
  calibration_share: 0.08
  settings:
    - {ambient: 2, noise_sd: 0.0001}
    - {ambient: 3, noise_sd: 0.1}
    - {ambient: 10, noise_sd: 0.0001}
    - {ambient: 50, noise_sd: 0.002}
    - {ambient: 50, noise_sd: 0.04}
  stress:
    laws: [far_atom, opposite_atom, two_point, boundary, heavy_tail, sphere, cube]
    trials: 2000
    points: 256
    design_points: 32
    calibration_pairs: 512
    rare_mass: 0.018
    risk: 0.05
