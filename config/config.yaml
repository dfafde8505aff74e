# The papers' scale. docs/config.md describes every key.
name: paper
seed: 20270104
banner: ""
studies: null
