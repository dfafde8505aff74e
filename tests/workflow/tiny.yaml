# The least that has every kind of job. It follows config/quick.yaml.
name: tiny
studies: [ks_ensemble, msim_sgd]
ks:
  ensemble:
    plane: {lengths: [12], points: 16, sensors: 4}
    volume: {lengths: [8], points: 8, sensors: 4}
    t_end: 20
    pilot: 40
    prefixes: [16]
    test: 4
    design: 8
    shard_size: 32
msim:
  sgd:
    variants: [{objective: linear, shift: 0, depths: [3]}]
    sizes: [{depth: 3, widths: [6, 8], repeats: 4}]
