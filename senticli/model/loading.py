"""Opens a model of any kind."""

from collections.abc import Mapping
from typing import Any

from senticli.model import folder
from senticli.model.lookup import ModelInfo, find_model
from senticli.model.model import Model, NetworkModel, PluginModel
from senticli.options import Names


def load(
    model: Any = "weibo",
    device: str = "cpu",
    *,
    attrs: Names | None = None,
    codebook: Any = None,
    settings: Mapping[str, Any] | None = None,
) -> Model:
    """Open a model by its name, or a folder that `train` wrote.

    `attrs` picks the attributes to read, as `label --attrs` does. `codebook` and `settings` are
    for an LLM.
    """
    info = find_model(model, codebook, settings).reading(attrs)
    if isinstance(model, Model) and info == model.info and device in ("cpu", model.device):
        return model
    return open_model(info, device)


def open_model(
    info: ModelInfo,
    device: str = "cpu",
    threads: int | None = None,
    files: dict[str, bytes] | None = None,
) -> Model:
    """Load a model. `files` stand in for a folder that is on another machine."""
    if info.codebook:
        from senticli.model.coder_model import CoderModel

        return CoderModel(info)
    if info.folder is None:
        return PluginModel(info)
    return NetworkModel(info, files or folder.read_files(info.folder), device, threads)
