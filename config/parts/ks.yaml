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
    shard_size: 5000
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
