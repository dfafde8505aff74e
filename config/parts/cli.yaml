# Your own files, each with a name, a path and the verbs to run; see docs/own-data.md.
datasets: []
