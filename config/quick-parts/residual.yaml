residual:
  trials: 10

learned:
  sizes: [16384]
  procedure: {trials: 2}
  diagnostics: {profile_trials: 20, covariance_trials: 2, covariance_pairs: 4096}

sharp_residual:
  settings:
    - {ambient: 3, noise_sd: 0.1}
  stress: {trials: 30}
