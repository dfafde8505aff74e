# A user's own files: one job for each verb on each file, and one to lay out each of its results.
from lowdim.analysis.jobs import file_names

own_data = plan.study("datasets")
analyse_dataset = own_data.rule(
    "datasets_analyse", "analysis.jobs:analyse", suffix=".zip", mem_mb=2000, minutes=30
)
unpack_result = own_data.rule(
    "datasets_unpack", "analysis.jobs:unpack", folder="datasets", suffix="", local=True
)


def dataset_jobs(dataset):
    source = Path(dataset.path).expanduser()
    if source.resolve().is_relative_to((plan.root / "datasets").resolve()):
        raise PipelineError(f"datasets: this run could overwrite {source}. Copy it elsewhere.")
    reading = {"source": SourceFile(source), "reading": dataset.read.model_dump(exclude_none=True)}
    for verb, options in dataset.verbs().items():
        archive = analyse_dataset.job(dataset.name, verb, verb=verb, options=options, **reading)
        for name in file_names(verb, source):
            stage = "analysis.jobs:" + ("unpack_dataset" if name.endswith(".nc") else "unpack")
            yield unpack_result.add(
                f"{dataset.name}/{name}", stage, {"archive": archive, "name": name}
            )


with user_errors():
    own_data.products += [job for dataset in settings.datasets for job in dataset_jobs(dataset)]
