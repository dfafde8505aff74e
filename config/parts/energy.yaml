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
