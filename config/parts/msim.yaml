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
