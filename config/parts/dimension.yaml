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
