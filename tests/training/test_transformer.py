import os
import shutil
import subprocess
import sys

import pytest

import senticli


def test_it_learns_fuses_with_attributes_and_needs_no_source_after(tmp_path, labeled, tiny_bert):
    settings = {"transformer.model": str(tiny_bert), "transformer.lr_scale": 1}
    options = {"recipe": "bert", "attrs": "all", "settings": settings, "lr": 0.01, "epochs": 5}
    senticli.train(labeled[:600], tmp_path / "m", **options)
    shutil.rmtree(tiny_bert)

    model = senticli.load(tmp_path / "m")
    assert list(model.manifest.branches) == ["transformer", "attribute-cnn"]
    assert model.manifest.provenance["validation"]["label"]["accuracy"] > 0.55
    assert "private" not in (tmp_path / "m" / "model.json").read_text("utf-8")
    assert model.manifest.quantized
    texts = ["今天真开心", "今天真难过", "今天真开心啊", "排队" * 300]
    assert model.predict(texts)[0] == pytest.approx(model.predict(texts[:1])[0], abs=1e-4)

    labeling = "import senticli, sys; senticli.load(sys.argv[1]).predict('好'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", labeling, tmp_path / "m"], text=True)
    assert not {"torch", "transformers"} & set(modules.split())

    again = senticli.train(labeled[600:700], tmp_path / "again", start=model, attrs="all", epochs=1)
    assert again.manifest.provenance["validation"]["label"]["accuracy"] > 0.5


def test_a_missing_model_is_a_clear_error_and_asks_nobody_to_convert_it(
    tmp_path, labeled, monkeypatch
):
    monkeypatch.setenv("DISABLE_SAFETENSORS_CONVERSION", "0")
    settings = {"transformer.model": str(tmp_path)}
    with pytest.raises(senticli.SenticliError, match="can't be loaded"):
        senticli.train(labeled[:60], tmp_path / "m", recipe="bert", settings=settings)
    assert os.environ["DISABLE_SAFETENSORS_CONVERSION"] == "1"
