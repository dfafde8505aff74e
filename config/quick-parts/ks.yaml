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
