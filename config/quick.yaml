# The same DAG, small: snakemake --cores 8 --configfile config/quick.yaml
name: quick
banner: >-
  Quick run. Every study is shrunk to exercise the workflow, so these numbers and verdicts
  are no evidence about either paper.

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

circle:
  ranks: {pilots: [1000, 2000], trials: 2}
  projection: {pilot: 1000, repeats: 2}

surfaces:
  pilot: 2000
  sensing: {queries: 200}
  noise_sds: [0.02, 0.12]

flows:
  lorenz: {parameters: [28]}
  rossler: {parameters: [5.7]}
  pilots: [1000]
  sensing: {queries: 200}

digits:
  pilot: 1000
  pilot_draws: 2
  anchors_per_digit: 1
  radii: [0.2, 0.28]

sharp_denoise:
  noise_sds: [0.06]
  queries: 200

ks:
  ensemble:
    plane: {sensors: 8}
    volume: {sensors: 4}
    t_end: 40
    pilot: 96
    prefixes: [24, 48]
    test: 8
    design: 16
    shard_size: 96
  trajectory:
    plane: {points: 32, sensors: 8}
    volume: {points: 16, sensors: 4}
    dt: 0.25
    spacing: 1
    anchors: 8
    starts: 2
  refinement:
    starts: 8

msim:
  stein:
    sizes:
      - {depth: 2, widths: [16, 64], repeats: 3}
      - {depth: 3, widths: [16, 64], repeats: 3}
  spectral:
    sizes:
      - {depth: 3, widths: [6, 12], repeats: 3}
  staircase:
    - {shift: 1, depth: 3, order: 2, widths: [6, 10], repeats: 3}
  energies:
    sizes: {widths: [8, 24], repeats: 2}
  proxy:
    sizes: {widths: [8, 24], repeats: 2}
  flows:
    sizes:
      - {objective: linear, depth: 3, widths: [16, 32], repeats: 2}
      - {objective: correlation, depth: 2, widths: [8, 12], repeats: 2}
  sgd:
    variants:
      - {objective: linear, shift: 0, depths: [3]}
      - {objective: correlation, shift: 1, depths: [3]}
    sizes:
      - {depth: 3, widths: [10, 16], repeats: 8}
  starts: {width: 8, runs: 6}
  separation:
    width: 8
    neurons: [1, 4]
    batches: 200
    test_points: 2000
    deep_runs: 2
    bound_widths: [8, 16]
    bound_teachers: 2
