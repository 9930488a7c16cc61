"""The packages that an installation may lack, and the message for a job that needs one."""

from importlib.util import find_spec

from senticli.errors import SenticliError

#: Package -> how to get it. The versions are those of pyproject.toml.
INSTALL_COMMANDS = {
    "distributed": 'pip install "distributed>=2027.1"',
    "gensim": "conda install -c conda-forge gensim",  # pip can't build it for Python 3.14
    "openai": 'pip install "openai>=3.80"',
    "torch": 'pip install "torch>=2.16,<2.17"',
    "transformers": 'pip install "transformers>=5.27"',
}


def is_installed(package: str) -> bool:
    """Return whether a package can be imported, without importing it."""
    return find_spec(package) is not None


def require(package: str, job: str, instead: str = "") -> None:
    """Stop with a message if a package is missing. `instead` tells how to do without it."""
    if not is_installed(package):
        command = INSTALL_COMMANDS.get(package, f"pip install {package}")
        raise SenticliError(f"{job} needs the package {package}: {command}\n{instead}".strip())
