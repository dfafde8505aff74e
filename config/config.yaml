# The papers' scale. docs/config.md describes every key.
name: paper
seed: 20270104
banner: ""
studies: null

covariance:
  smallest_radius: 0.05
  radii: 400

analysis_view:
  design: {noise_sd: 0.08, radius: 0.55, reference_size: 256, decay: 0.12}
  sizes: [256, 1024, 4096, 16384]
  trials: 100

mass:
  design: {noise_sd: 0.08, radius: 0.2, reference_size: 1024, decay: 0.08}
  declared: {curvature: 1.1, holder_constant: 0, holder_exponent: 1}
  # The paper gives only the total. This split is ours, picked because it fits its Table 7.
  risks: {calibration: 0.01, localisation: 0.01, sampling: 0.03}
  sizes: [1024, 4096, 16384, 65536]
  trials: 100

sharp_mass:
  sizes: [64, 128, 256, 512, 1024, 4096, 16384, 65536]
  trials: 400
  stress_trials: 3000
  stress:
    # Flat and even, where the test has the least slack.
    - {name: line, family: flat, dimension: 1, ambient: 2, points: 6, noise_sd: 0}
    - {name: disc, family: flat, dimension: 2, ambient: 2, points: 12, noise_sd: 0}
    - {name: ball3, family: flat, dimension: 3, ambient: 3, points: 100, noise_sd: 0.002}
    - {name: ball10, family: flat, dimension: 10, ambient: 10, points: 100, noise_sd: 0.002}
    - {name: ball50, family: flat, dimension: 50, ambient: 50, points: 80, noise_sd: 0.0002}
    # At the curvature limit.
    - {name: parabola, family: curved, dimension: 1, ambient: 2, points: 100, noise_sd: 0, bend: bowl, curvature: 0.5}
    - {name: bowl, family: curved, dimension: 2, ambient: 3, points: 100, noise_sd: 0.002, bend: bowl, curvature: 0.5}
    - {name: saddle, family: curved, dimension: 2, ambient: 3, points: 100, noise_sd: 0.002, bend: saddle, curvature: 0.5}
    - {name: steep, family: curved, dimension: 2, ambient: 3, points: 600, noise_sd: 0.002, bend: saddle, curvature: 2}
    - {name: twist4, family: curved, dimension: 2, ambient: 4, points: 100, noise_sd: 0.002, bend: twist, curvature: 0.5}
    - {name: twist20, family: curved, dimension: 5, ambient: 20, points: 100, noise_sd: 0.002, bend: twist, curvature: 0.2}
    - {name: twist50, family: curved, dimension: 2, ambient: 50, points: 60, noise_sd: 0.002, bend: twist, curvature: 0.25}
    # At the density's Hölder limit.
    - {name: peak, family: uneven, dimension: 1, ambient: 3, points: 100, noise_sd: 0.002, density: peak, holder_constant: 0.25}
    - {name: cone, family: uneven, dimension: 2, ambient: 3, points: 200, noise_sd: 0.002, density: peak, holder_constant: 1}
    - {name: ridge, family: uneven, dimension: 2, ambient: 2, points: 200, noise_sd: 0, density: ridge, holder_constant: 0.25, holder_exponent: 0.05}
    - {name: pit, family: uneven, dimension: 2, ambient: 3, points: 100, noise_sd: 0.002, bend: bowl, curvature: 0.5, density: pit, holder_constant: 0.25, holder_exponent: 0.5}
    # Noise that approaches the radius, once its margin is counted.
    - {name: noisy, family: noisy, dimension: 2, ambient: 3, points: 200, noise_sd: 0.03, bend: saddle, curvature: 0.5}
    - {name: drowned, family: noisy, dimension: 1, ambient: 2, points: 200, noise_sd: 0.12}
    - {name: noisy50, family: noisy, dimension: 2, ambient: 50, points: 60, noise_sd: 0.015}
    - {name: decoys, family: noisy, dimension: 1, ambient: 3, points: 400, noise_sd: 0.02, decoys: 0.9}
    - {name: skewed, family: noisy, dimension: 2, ambient: 5, points: 100, noise_sd: 0.02, bend: bowl, curvature: 0.4, anisotropic: true}
    # Controls with a false declaration, which the study must be able to catch.
    - {name: false-flat, family: uneven, dimension: 2, ambient: 3, points: 100, noise_sd: 0.002, bend: saddle, curvature: 0.5, understated: true}
    - {name: false-even, family: uneven, dimension: 2, ambient: 2, points: 200, noise_sd: 0, density: ridge, holder_constant: 0.75, holder_exponent: 0.05, understated: true}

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

cantor:
  sizes: [2000, 10000, 50000]
  noise_sds: [0, 0.015, 0.04]
  radii: [0.01, 0.02, 0.04, 0.08, 0.16]
  trials: 20
  curve_points: 80
  fit: {risk: {noise: 0.025, energy: 0.025}, cutoff_growth: 0.25, cutoff_length: 0.01}

single_view:
  noise_sd: 0.025
  main: {sizes: [1024, 4096, 16384, 65536], radii: [0.06, 0.12], trials: 100}
  fourier: {sizes: [65536], radii: [0.025, 0.05], trials: 30}
  fit: {risk: {noise: 0.025, energy: 0.025}, cutoff_growth: 0.25, cutoff_length: 0.01}

sharp_energy:
  partners: 512
  stress_trials: 2000
  radius_ratio: 3
  shard_trials: 7
  shard_cases: 4
  cases:
    - {name: cantor, law: cantor, ambient: 3, codimension: 1, noise_sd: 0.04, radius: 0.1, points: 900, partners: null}
    - {name: ring, law: ring, ambient: 3, codimension: 1, noise_sd: 0.1, radius: 0.4, points: 600, partners: null}
    - {name: full-square, law: square, ambient: 2, codimension: 0, noise_sd: 0.05, radius: 0.2, points: 600, partners: null}
    - {name: two-atoms, law: two_atoms, ambient: 2, codimension: 1, noise_sd: 0.01, radius: 0.1, points: 600, partners: null}
    - {name: far-atom, law: far_atom, ambient: 3, codimension: 2, noise_sd: 0.02, radius: 0.1, points: 600, partners: null}
    - {name: spike, law: spike, ambient: 3, codimension: 1, noise_sd: 0.01, radius: 0.05, points: 900, partners: null}
    - {name: noise-near-radius, law: segment, ambient: 2, codimension: 1, noise_sd: 0.1, radius: 0.19, points: 900, partners: null}
    - {name: at-resolution, law: segment, ambient: 2, codimension: 1, noise_sd: 0.1, radius: 0.158, points: 2400, partners: 64}
    - {name: below-resolution, law: two_atoms, ambient: 2, codimension: 1, noise_sd: 0.1, radius: 0.1, points: 2400, partners: 64}
    - {name: cube, law: cube, ambient: 10, codimension: 7, noise_sd: 0.05, radius: 0.3, points: 900, partners: null}
    - {name: ring-q50, law: ring, ambient: 50, codimension: 48, noise_sd: 0.05, radius: 0.5, points: 900, partners: 128}
    - {name: two-partners, law: cantor, ambient: 3, codimension: 2, noise_sd: 0.02, radius: 0.1, points: 3000, partners: 2}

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

ks:
  ensemble:
    plane: {lengths: [12, 18, 24], points: 32, sensors: 16}
    volume: {lengths: [8, 12, 16], points: 16, sensors: 8}
    dt: 0.25
    t_end: 160
    pilot: 10000
    prefixes: [1000, 6000, 10000]
    test: 64
    design: 128
    shard_size: 2500
    noise_sd: 0.03
    views: 1024
    radius_multiplier: 1.4
    # The paper leaves these open.
    initial_rms: 0.1
    calibration_pairs: 512
    risk: 0.05
  trajectory:
    plane: {lengths: [12, 18, 24], points: 48, sensors: 16}
    volume: {lengths: [8, 12, 16], points: 24, sensors: 8}
    dt: 0.05
    design_window: [40, 60]
    pilot_window: [60, 130]
    anchor_window: [136, 160]
    spacing: 0.1
    anchors: 24
    noise_sd: 0.03
    views: 1024
    radius_multiplier: 1.4
    # The paper leaves these open, and follows one start.
    initial_rms: 0.1
    calibration_pairs: 512
    risk: 0.05
    starts: 8
  refinement:
    starts: 32
    # The paper leaves these open.
    grid_factor: 1.5
    smooth_points: 8

msim:
  stein:
    shifts: [0, 1]
    sizes:
      - {depth: 2, widths: [32, 128, 512, 2048], repeats: 12}
      - {depth: 3, widths: [32, 128, 512, 2048], repeats: 12}
      - {depth: 4, widths: [32, 128, 512, 2048], repeats: 12}
  spectral:
    shifts: [0, 1]
    sizes:
      - {depth: 2, widths: [32, 64, 128, 256], repeats: 16}
      - {depth: 3, widths: [8, 16, 32, 48], repeats: 16}
      - {depth: 4, widths: [6, 8, 12, 16], repeats: 16}
    smallest_ratio: 0.5
    half_octaves: 8
    target: 0.8
  staircase:
    - {shift: 1, depth: 2, order: 2, widths: [16, 32, 64, 128, 256], repeats: 16}
    - {shift: 0, depth: 2, order: 3, widths: [16, 32, 64, 128], repeats: 8}
    - {shift: 1, depth: 2, order: 4, widths: [8, 12, 16, 24, 32], repeats: 12}
    - {shift: 1, depth: 3, order: 2, widths: [8, 12, 16, 24, 32], repeats: 12}
    - {shift: 0, depth: 3, order: 3, widths: [6, 8, 11, 14], repeats: 8}
    - {shift: 1, depth: 3, order: 4, widths: [4, 6, 8], repeats: 5}
  energies:
    shifts: [0, 1]
    sizes: {depth: 3, widths: [16, 32, 64, 128, 256], repeats: 8}
    order: 4
  proxy:
    shifts: [0, 1]
    sizes: {depth: 3, widths: [16, 32, 64, 128, 256], repeats: 12}
    overlap: 0.5
  flows:
    shifts: [0, 1]
    sizes:
      - {objective: linear, depth: 2, widths: [16, 64, 512], repeats: 8}
      - {objective: linear, depth: 3, widths: [16, 64, 512], repeats: 8}
      - {objective: linear, depth: 4, widths: [16, 64, 512], repeats: 8}
      - {objective: correlation, depth: 2, widths: [16, 48, 160], repeats: 8}
      - {objective: correlation, depth: 3, widths: [16, 40, 96], repeats: 6}
    target: 0.7
  sgd:
    variants:
      - {objective: linear, shift: 0, depths: [2, 3, 4]}
      - {objective: correlation, shift: 0, depths: [2, 3, 4]}
      - {objective: correlation, shift: 1, depths: [2, 3, 4]}
      - {objective: squared, shift: 1, depths: [3]}
    sizes:
      - {depth: 2, widths: [64, 128, 256, 512], repeats: 12}
      - {depth: 3, widths: [16, 24, 40, 64], repeats: 24}
      - {depth: 4, widths: [6, 8, 11, 14], repeats: 24}
    protocol:
      base_step: 0.2
      target: 0.7
      patience: 3
      records: 60
      tracking_overlap: 0.4
      tracking_runs: 5
      settling_time: 7
  starts:
    variants:
      - {objective: linear, shift: 0}
      - {objective: correlation, shift: 0}
      - {objective: correlation, shift: 1}
      - {objective: squared, shift: 1}
    depth: 3
    width: 16
    runs: 40
    base_step: 0.2
    duration: 30
    target: 0.7
    spectral_ratio: 8
  separation:
    shift: 1
    width: 32
    neurons: [1, 4, 8, 16, 32, 64]
    batches: 3000
    batch_size: 256
    test_points: 8000
    deep_runs: 8
    schedule:
      - {base_step: 0.2, steps: 6000}
      - {base_step: 0.05, steps: 6000}
      - {base_step: 0.0125, steps: 20000}
    bound_widths: [16, 32, 64, 128, 256]
    bound_teachers: 8

# Your own files, each with a name, a path and the verbs to run; see docs/own-data.md.
datasets: []
