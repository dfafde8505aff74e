"""A digest of the code that a stage can run, found from its imports.

Comments, docstrings and layout do not count. In the stage's own module only the functions
and classes that it reaches count, so stages that share a module rerun apart.
"""

import ast
import hashlib
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from lowdim.pipeline.errors import PipelineError

SOURCE_ROOT = Path(__file__).parents[2]
RUNNER = "lowdim.pipeline.runner"
# What stands behind an import, where that is more than the distribution of the same name.
DISTRIBUTIONS = {
    "numba": ("numba", "llvmlite"),
    "sklearn": ("scikit-learn", "scipy"),
    "xarray": ("xarray", "netCDF4", "numpy", "pandas"),
}
Definition = ast.FunctionDef | ast.ClassDef
Import = ast.Import | ast.ImportFrom


@dataclass(frozen=True)
class Fingerprint:
    code: str
    files: tuple[str, ...]
    libraries: tuple[str, ...]


@cache
def fingerprint(entry: str) -> Fingerprint:
    """Fingerprint the stage ``package.module:function`` together with the runner."""
    module, function = entry.split(":")
    own = _reached(module, function)
    modules: set[str] = set()
    libraries: set[str] = set()
    pending = [RUNNER, *_packages(module), *_imports(module, own)]
    while pending:
        name = pending.pop()
        top = name.partition(".")[0]
        if top != "lowdim":
            if top not in sys.stdlib_module_names:
                libraries.update(DISTRIBUTIONS.get(top, (top,)))
        elif name not in modules:
            modules.add(name)
            pending += [*_packages(name), *_module_imports(name)]
    parts = [_digest(own), *(f"{name} {_module_digest(name)}" for name in sorted(modules))]
    return Fingerprint(
        code=hashlib.sha256("\n".join(parts).encode()).hexdigest(),
        files=tuple(sorted(str(_path(m).relative_to(SOURCE_ROOT)) for m in modules | {module})),
        libraries=tuple(sorted(libraries)),
    )


@cache
def bytes_digest(files: tuple[str, ...]) -> str:
    """A digest that needs no parsing: if it is unchanged, so is the fingerprint."""
    return hashlib.sha256(b"".join((SOURCE_ROOT / f).read_bytes() for f in files)).hexdigest()


@cache
def library_version(distribution: str) -> str:
    try:
        return version(distribution)
    except PackageNotFoundError:  # a namespace of another distribution, like mpl_toolkits
        return ""


def summary(entry: str) -> str:
    """The first paragraph of the stage's docstring."""
    module, function = entry.split(":")
    return " ".join(_parse(module)[1].get(function, "").split("\n\n")[0].split())


@cache
def _path(module: str) -> Path:
    base = SOURCE_ROOT.joinpath(*module.split("."))
    return base / "__init__.py" if base.is_dir() else base.with_suffix(".py")


def _packages(module: str) -> list[str]:
    parts = module.split(".")
    return [".".join(parts[:end]) for end in range(1, len(parts))]


def _statements(body: list[ast.stmt]) -> Iterator[ast.AST]:
    """Every nested statement. Skipping expressions makes this much faster than ast.walk."""
    for node in body:
        yield node
        for field in ("body", "orelse", "finalbody", "handlers", "cases"):
            yield from _statements(getattr(node, field, []))


def _runs(node: ast.stmt) -> bool:
    """False for a docstring and for a block that only a type checker reads."""
    if isinstance(node, ast.If):
        return getattr(node.test, "id", "") != "TYPE_CHECKING"
    return not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))


@cache
def _parse(module: str) -> tuple[list[ast.stmt], dict[str, str]]:
    """The module's statements that run, and its functions' docstrings."""
    path = _path(module)
    try:
        tree = ast.parse(path.read_bytes(), path)
    except (SyntaxError, FileNotFoundError) as error:
        raise PipelineError(f"Cannot read {path}: {error}") from None
    docs = {n.name: ast.get_docstring(n) or "" for n in tree.body if isinstance(n, Definition)}
    for node in [tree, *_statements(tree.body)]:
        if isinstance(node, Definition | ast.Module):
            node.body = [child for child in node.body if _runs(child)]
    return tree.body, docs


def _bound_names(node: ast.stmt) -> set[str]:
    """The names of a statement that matters only through them; else empty."""
    if isinstance(node, Definition):
        return {node.name}
    if isinstance(node, Import):
        return {alias.asname or alias.name.partition(".")[0] for alias in node.names}
    return set()


@cache
def _used_names(node: ast.stmt) -> set[str]:
    return {child.id for child in ast.walk(node) if isinstance(child, ast.Name)}


def _reached(module: str, function: str) -> list[ast.stmt]:
    """The top-level statements that `function` depends on."""
    body = _parse(module)[0]
    if not any(function in _bound_names(node) for node in body):
        raise PipelineError(f"{_path(module)} has no stage called {function}.")
    names, known = {function}, 0
    while len(names) > known:
        known = len(names)
        kept = [node for node in body if not _bound_names(node) or _bound_names(node) & names]
        names.update(*map(_used_names, kept))
    return [_narrowed(node, names) for node in kept]


def _narrowed(node: ast.stmt, names: set[str]) -> ast.stmt:
    """Drop the names that an import brings in for the module's other stages."""
    if not isinstance(node, ast.ImportFrom):
        return node
    used = [alias for alias in node.names if (alias.asname or alias.name) in names]
    return ast.ImportFrom(node.module, used, node.level)


def _imports(module: str, body: list[ast.stmt]) -> Iterator[str]:
    for node in _statements(body):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            here = _path(module).relative_to(SOURCE_ROOT).parts[: -node.level or 0]
            source = ".".join(filter(None, [*here, node.module]))
            yield source
            if source.partition(".")[0] == "lowdim":
                for alias in node.names:
                    yield from _behind(source, alias.name)


def _behind(package: str, name: str) -> Iterable[str]:
    """What ``from package import name`` loads besides: a submodule, or a lazy export."""
    if _path(f"{package}.{name}").exists():
        return [f"{package}.{name}"]
    stub = _path(package).with_suffix(".pyi")
    exports = ast.parse(stub.read_bytes()).body if stub.exists() else []
    return _imports(package, [node for node in exports if name in _bound_names(node)])


@cache
def _module_imports(module: str) -> tuple[str, ...]:
    return tuple(_imports(module, _parse(module)[0]))


@cache
def _module_digest(module: str) -> str:
    return _digest(_parse(module)[0])


@cache
def _text(node: ast.stmt) -> str:
    return ast.dump(node, annotate_fields=False)


def _digest(body: list[ast.stmt]) -> str:
    return hashlib.sha256("\n".join(map(_text, body)).encode()).hexdigest()
