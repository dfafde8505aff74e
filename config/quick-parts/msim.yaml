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
