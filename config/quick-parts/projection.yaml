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
