import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from senticli.registry import registry


@pytest.fixture(scope="session")
def pip_install(tmp_path_factory):
    """Install a package into a folder of its own, from a copy: pip builds inside the source."""

    def install(package):
        folder = tmp_path_factory.mktemp("plugin")
        source = shutil.copytree(package, folder / "source")
        options = ["--quiet", "--no-index", "--no-deps", "--no-build-isolation"]
        pip = [sys.executable, "-m", "pip", "install", *options, "--target", folder / "site"]
        subprocess.run([*pip, source], check=True)
        return folder / "site"

    return install


@pytest.fixture
def activate():
    """Make an installed folder visible, here and to new processes, until the test ends."""
    with pytest.MonkeyPatch.context() as patch:

        def use(site):
            patch.syspath_prepend(site)
            patch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)
            registry.cache_clear()

        yield use
    registry.cache_clear()


@pytest.fixture(scope="session")
def faulty_site(pip_install):
    return pip_install(Path(__file__).with_name("faulty"))


@pytest.fixture
def faulty(faulty_site, activate):
    activate(faulty_site)
